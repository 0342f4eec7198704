"""examples/python and examples/dask, run as programs with the installed `pz_github`."""

import os
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pz_github
from distributed import LocalCluster
from fake_server import TOKEN
from git_repository import commit_file
from paths import ROOT

REPOSITORIES = 4


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def run_example(lake, tmp_path, monkeypatch):
    def run(url, file, source, *flags, status=0):
        # In this process too, where a test may have workers.
        monkeypatch.setenv("GITHUB_API_URL", url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        done = subprocess.run(
            [sys.executable, ROOT / "examples" / file, source, lake, *flags],
            env=os.environ | {"GITHUB_TOKEN": TOKEN},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


def test_the_feed_goes_on_from_its_token(run_example, serve, lake):
    url = serve()
    first, second = (run_example(url, "python/new_issues.py", "fixture/repo") for _ in range(2))
    assert (first.split()[0], second.split()[0]) == ("27", "0")
    assert len(pq.read_table(lake)) == 27


def test_two_worker_processes_write_what_one_read_gives(run_example, serve, lake, tmp_path):
    arguments = []
    for number in range(REPOSITORIES):
        folder = tmp_path / f"repo-{number}"
        for lines in range(1, number + 2):
            commit_file(folder / "notes.txt", f"{number}\n".encode() * lines)
        arguments += ["--git", f"acme/{folder.name}={folder}"]
    url, entity = serve(*arguments), "acme/*/commits/files"

    printed = run_example(url, "dask/to_parquet.py", entity, "--partitions=3")
    assert printed == "10 rows in 3 files; 0 repositories skipped\n"
    assert (lake / "_SUCCESS").exists()
    whole = pa.table(pz_github.read(entity, url=url, token=TOKEN, cache_dir=tmp_path / "own"))
    order = [("repo", "ascending"), ("sha", "ascending")]
    assert pq.read_table(lake).sort_by(order) == whole.sort_by(order)


def test_workers_sign_in_by_themselves_and_their_failure_fails_the_run(
    run_example, serve, lake, monkeypatch
):
    url = serve("--generate-org", f"acme={REPOSITORIES}")
    monkeypatch.setenv("GITHUB_TOKEN", "expired-token")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, silence_logs=100, **local) as cluster:
        flag = f"--scheduler={cluster.scheduler_address}"
        printed = run_example(url, "dask/to_parquet.py", "acme/*/issues", flag, status=1)
    assert re.search("github: .*HTTP 401", printed)
    assert lake.is_dir(), "planning, with the good token, came through"
    assert list(lake.glob("[!.]*")) == []
