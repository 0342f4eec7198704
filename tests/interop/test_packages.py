"""One platform's packages work in an empty folder outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import venv
from base64 import urlsafe_b64encode
from hashlib import sha256
from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest
from fake_server import TOKEN
from git_repository import commit_file
from packaging.metadata import Metadata
from paths import ROOT

FIXTURE_ISSUES = 27
IS_WINDOWS = sys.platform == "win32"


@pytest.fixture(scope="module")
def prefix(package, tmp_path_factory):
    """The unpacked archive."""
    folder = tmp_path_factory.mktemp("archive")
    shutil.unpack_archive(package("pz-github-*"), folder)
    [prefix] = folder.iterdir()
    return prefix


@pytest.fixture
def output(tmp_path):
    return lambda *command, **variables: subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | variables, encoding="utf-8"
    )


@pytest.fixture
def pz_github(prefix, output):
    return lambda url, line: output(
        prefix / "bin/pz-github", *line.split(), "--url", url, GH_ENTERPRISE_TOKEN=TOKEN
    )


def test_the_command_line_reads_the_api_and_a_clone(pz_github, serve, tmp_path):
    commit_file(tmp_path / "history/café.txt", b"one\r\ntwo\n")
    url = serve("--git", f"acme/app={tmp_path / 'history'}")
    issues = pz_github(url, "read fixture/repo/issues --format jsonl")
    assert len(issues.splitlines()) == FIXTURE_ISSUES
    line = "read acme/app/commits/files --format jsonl --set cache_dir=cache"
    change = json.loads(pz_github(url, line))
    assert (change["path"], change["additions"]) == ("café.txt", 2)


def test_the_command_line_syncs_and_changes_a_folders_columns(pz_github, serve, tmp_path):
    url = serve()
    pz_github(url, "sync fixture/repo --to lake --kinds issues")
    pz_github(url, "sync --to lake --full --set extra_columns=raw")
    raw = pq.read_table(tmp_path / "lake/issues")["raw"]
    assert (len(raw), raw.null_count) == (FIXTURE_ISSUES, 0)


def test_a_c_program_needs_only_the_archive_and_pkg_config(prefix, output, serve, tmp_path):
    if IS_WINDOWS:
        compiler, program = "clang", prefix / "bin/read.exe"
        flags = [f"-I{prefix}/include", f"{prefix}/lib/pz_github_plugin.lib"]
    else:
        compiler, program = "cc", tmp_path / "read"
        query = ["pkg-config", "--cflags", "--libs", "pz-github"]
        flags = shlex.split(output(*query, PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"))
    output(compiler, shutil.copy(ROOT / "examples/c/read.c", tmp_path), *flags, "-o", program)
    printed = output(program, json.dumps({"url": serve()}), "fixture/repo", LD_LIBRARY_PATH="")
    assert len(printed.splitlines()) == FIXTURE_ISSUES


def test_the_wheel_reads_in_a_new_environment_without_pyarrow(package, output, serve, tmp_path):
    venv.create(tmp_path / "venv")
    python = tmp_path / ("venv/Scripts/python.exe" if IS_WINDOWS else "venv/bin/python")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    output(*pip, "--constraint", ROOT / ".ci/requirements.txt", package("*.whl"), "duckdb")
    script = f"""
import duckdb, pz_github
issues = pz_github.read("fixture/repo/issues", url={serve()!r})
print(duckdb.sql("select count(distinct id) from issues").fetchall()[0][0])
"""
    assert int(output(python, "-I", "-c", script)) == FIXTURE_ISSUES


@pytest.mark.parametrize("place", ["venv", "target"])
def test_the_wheel_alone_has_the_program(place, package, output, serve, tmp_path):
    venv.create(tmp_path / "venv")
    scripts = tmp_path / ("venv/Scripts" if IS_WINDOWS else "venv/bin")
    python = scripts / ("python.exe" if IS_WINDOWS else "python")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    flags = {"venv": [], "target": ["--target", tmp_path / "libs"]}[place]
    output(*pip, *flags, "--constraint", ROOT / ".ci/requirements.txt", package("*.whl"))

    def run(*command):
        path = {"PATH": "", "PYTHONPATH": str(tmp_path / "libs")}
        return output(*command, "--url", url, GH_ENTERPRISE_TOKEN=TOKEN, **path)

    url, program = serve(), (scripts if place == "venv" else tmp_path / "libs/bin") / "pz-github"
    run(program, "sync", "fixture/repo", "--to", "lake", "--kinds", "issues")
    assert pq.read_table(tmp_path / "lake/issues").num_rows == FIXTURE_ISSUES
    issues = run(python, "-m", "pz_github", "read", "fixture/repo/issues")
    assert len(issues.splitlines()) == FIXTURE_ISSUES
    script = (
        "import pz_github as gh; print(gh.sync(to='lake').state, gh.status('lake').kinds[0].rows)"
    )
    assert run(python, "-c", script).split() == ["up_to_date", str(FIXTURE_ISSUES)]


def test_the_wheel_needs_one_package_and_dlt_only_as_an_extra(package):
    with ZipFile(package("*.whl")) as wheel:
        [name] = [name for name in wheel.namelist() if name.endswith("/METADATA")]
        metadata = Metadata.from_email(wheel.read(name))
    needs = {it.name: str(it.marker) for it in metadata.requires_dist}
    assert needs == {"adbc-driver-manager": "None", "dlt": 'extra == "dlt"'}
    assert metadata.provides_extra == ["dlt"]


def test_the_wheel_records_each_of_its_files(package):
    """PyPI checks this, and pip does not."""
    with ZipFile(package("*.whl")) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    [record] = [name for name in files if name.endswith("/RECORD")]
    recorded, expected = files.pop(record).decode().splitlines(), [f"{record},,"]
    for name, content in files.items():
        digest = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
        expected.append(f"{name},sha256={digest},{len(content)}")
    assert sorted(recorded) == sorted(expected)
