"""examples/python and examples/dask, run as programs with the installed `pz_github`.

Usage: python_examples.py FAKE_GITHUB
"""

import os
import subprocess
import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pz_github
from distributed import LocalCluster
from fake_server import TOKEN, serving
from repository import commit_file

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
REPOSITORIES = 4


class Examples(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(TemporaryDirectory()))
        self.lake = self.home / "lake"

    def serve(self, *arguments: str) -> str:
        url = self.enterContext(serving(Path(sys.argv[1]), *arguments))
        self.enterContext(patch.dict(os.environ, GITHUB_API_URL=url, XDG_CACHE_HOME=str(self.home)))
        return url

    def run_example(self, file: str, source: str, *flags: str, status: int = 0) -> str:
        done = subprocess.run(
            [sys.executable, EXAMPLES / file, source, self.lake, *flags],
            env=os.environ | {"GITHUB_TOKEN": TOKEN},
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def test_the_feed_goes_on_from_its_token(self) -> None:
        self.serve()
        first, second = (self.run_example("python/new_issues.py", "fixture/repo") for _ in range(2))
        self.assertEqual((first.split()[0], second.split()[0]), ("27", "0"))
        self.assertEqual(len(pq.read_table(self.lake)), 27)

    def test_two_worker_processes_write_what_one_read_gives(self) -> None:
        arguments = []
        for number in range(REPOSITORIES):
            folder = self.home / f"repo-{number}"
            for lines in range(1, number + 2):
                commit_file(folder / "notes.txt", f"{number}\n".encode() * lines)
            arguments += ["--git", f"acme/{folder.name}={folder}"]
        url, entity = self.serve(*arguments), "acme/*/commits/files"

        printed = self.run_example("dask/to_parquet.py", entity, "--partitions=3")
        self.assertEqual(printed, "10 rows in 3 files; 0 repositories skipped\n")
        self.assertTrue((self.lake / "_SUCCESS").exists())
        whole = pa.table(pz_github.read(entity, url=url, token=TOKEN, cache_dir=self.home / "own"))
        order = [("repo", "ascending"), ("sha", "ascending")]
        self.assertEqual(pq.read_table(self.lake).sort_by(order), whole.sort_by(order))

    def test_workers_sign_in_by_themselves_and_their_failure_fails_the_run(self) -> None:
        self.serve("--generate-org", f"acme={REPOSITORIES}")
        os.environ["GITHUB_TOKEN"] = "expired-token"
        local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
        with LocalCluster(n_workers=1, processes=False, silence_logs=100, **local) as cluster:
            flag = f"--scheduler={cluster.scheduler_address}"
            printed = self.run_example("dask/to_parquet.py", "acme/*/issues", flag, status=1)
        self.assertRegex(printed, "github: .*HTTP 401")
        self.assertTrue(self.lake.is_dir(), "planning, with the good token, came through")
        self.assertEqual(list(self.lake.glob("[!.]*")), [])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
