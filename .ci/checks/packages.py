"""One platform's packages work in an empty folder outside the checkout.

Usage: packages.py FAKE_GITHUB FOLDER_OF_PACKAGES
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import unittest
import venv
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pyarrow.parquet as pq
from fake_server import TOKEN, serving
from repository import commit_file

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/c/read.c"
FIXTURE_ISSUES = 27
IS_WINDOWS = sys.platform == "win32"


def package(pattern: str) -> Path:
    [path] = Path(sys.argv[2]).resolve().glob(pattern)
    return path


class Packages(unittest.TestCase):
    home: Path
    prefix: Path
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.home = Path(cls.enterClassContext(TemporaryDirectory()))
        shutil.unpack_archive(package("pz-github-*"), cls.home)
        [cls.prefix] = cls.home.iterdir()

        commit_file(cls.home / "history/café.txt", b"one\r\ntwo\n")
        server = serving(Path(sys.argv[1]), "--git", f"acme/app={cls.home / 'history'}")
        cls.url = cls.enterClassContext(server)

    @classmethod
    def output(cls, *command: str | Path, **variables: str) -> str:
        environment = os.environ | variables
        return subprocess.check_output(command, cwd=cls.home, env=environment, encoding="utf-8")

    def pz_github(self, line: str) -> str:
        command = [str(self.prefix / "bin/pz-github"), *line.split(), "--url", self.url]
        return self.output(*command, GH_ENTERPRISE_TOKEN=TOKEN)

    def test_the_command_line_reads_the_api_and_a_clone(self) -> None:
        issues = self.pz_github("read fixture/repo/issues --format jsonl")
        self.assertEqual(len(issues.splitlines()), FIXTURE_ISSUES)
        line = "read acme/app/commits/files --format jsonl --set cache_dir=cache"
        change = json.loads(self.pz_github(line))
        self.assertEqual((change["path"], change["additions"]), ("café.txt", 2))

    def test_the_command_line_syncs_and_changes_a_folders_columns(self) -> None:
        self.pz_github("sync fixture/repo --to lake --kinds issues")
        self.pz_github("sync --to lake --full --set extra_columns=raw")
        raw = pq.read_table(self.home / "lake/issues")["raw"]
        self.assertEqual((len(raw), raw.null_count), (FIXTURE_ISSUES, 0))

    def test_a_c_program_needs_only_the_archive_and_pkg_config(self) -> None:
        if IS_WINDOWS:
            compiler = "clang"
            flags = [f"-I{self.prefix}/include", f"{self.prefix}/lib/pz_github_plugin.lib"]
            program = self.prefix / "bin/read.exe"
        else:
            compiler, program = "cc", self.home / "read"
            query = ["pkg-config", "--cflags", "--libs", "pz-github"]
            flags = shlex.split(self.output(*query, PKG_CONFIG_PATH=f"{self.prefix}/lib/pkgconfig"))
        self.output(compiler, shutil.copy(EXAMPLE, self.home), *flags, "-o", program)
        options = json.dumps({"url": self.url})
        printed = self.output(program, options, "fixture/repo", LD_LIBRARY_PATH="")
        self.assertEqual(len(printed.splitlines()), FIXTURE_ISSUES)

    def test_the_wheel_reads_in_a_new_environment_without_pyarrow(self) -> None:
        venv.create(self.home / "venv")
        python = self.home / ("venv/Scripts/python.exe" if IS_WINDOWS else "venv/bin/python")
        pip: list[str | Path] = [sys.executable, "-m", "pip", "--python", python, "install"]
        pins = ROOT / ".ci/requirements.txt"
        self.output(*pip, "--no-compile", "--constraint", pins, package("*.whl"), "duckdb")
        script = f"""
import duckdb, pz_github
issues = pz_github.read("fixture/repo/issues", url={self.url!r})
print(duckdb.sql("select count(distinct id) from issues").fetchall()[0][0])
"""
        self.assertEqual(int(self.output(python, "-I", "-c", script)), FIXTURE_ISSUES)

    def test_the_wheel_records_each_of_its_files(self) -> None:
        """PyPI checks this, and pip does not."""
        with ZipFile(package("*.whl")) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist()}
        [record] = [name for name in files if name.endswith("/RECORD")]
        recorded, expected = files.pop(record).decode().splitlines(), [f"{record},,"]
        for name, content in files.items():
            digest = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
            expected.append(f"{name},sha256={digest},{len(content)}")
        self.assertCountEqual(recorded, expected)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
