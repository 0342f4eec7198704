"""The scripts of the workflow and the CronJob, as their runners start them, and ClickHouse's."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import pz_github
import yaml
from fake_server import TOKEN
from paths import ROOT

NIGHTLY = ROOT / "examples/nightly"


def workflow():
    steps = yaml.safe_load((NIGHTLY / "github-actions.yml").read_text())["jobs"]["sync"]["steps"]
    return [["bash", "-ec", step["run"]] for step in steps[-2:]]


def cronjob():
    *_, job = yaml.safe_load_all((NIGHTLY / "cronjob.yaml").read_text())
    [container] = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    return [container["command"] + container["args"]]


@pytest.fixture
def start(tmp_path, package):
    def start(command, url, target="fixture/repo", max_time="5h"):
        variables = {"GITHUB_API_URL": url, "API_URL": url, "GH_ENTERPRISE_TOKEN": TOKEN}
        variables |= {
            "TARGET": target,
            "DEST": "lake",
            "MAX_TIME": max_time,
            "TMPDIR": str(tmp_path),
        }
        variables |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        variables |= {"WHEEL": str(package("*.whl")), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        return subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables)

    return start


@pytest.mark.parametrize("recipe", [workflow, cronjob])
def test_being_behind_is_no_failure_and_an_error_is(recipe, start, serve, tmp_path):
    assert start(recipe()[0], serve(), "fixture/force-404").wait() == 1
    for budget, state in [("6", "behind"), ("5000", "up_to_date")]:
        url = serve("--budget", budget)
        for command in recipe():
            assert start(command, url, max_time="10m").wait() == 0
        assert pz_github.status(tmp_path / "lake").state == state
        shutil.rmtree(tmp_path / "lake")


def test_the_workflow_fails_for_a_copy_that_is_old_or_missing(start, serve):
    url, (sync, check) = serve(), workflow()
    assert start(check, url).wait() != 0
    assert start(sync, url).wait() == 0
    assert start([*check[:2], check[2].replace("72h", "1ms")], url).wait() == 1


def test_the_cronjob_commits_when_its_pod_is_ended(start, serve, tmp_path):
    url = serve("--budget", "6")
    pod = start(cronjob()[0], url)
    while not list(tmp_path.glob("lake/*/*/*.parquet")):
        assert pod.poll() is None
        time.sleep(0.05)
    pod.send_signal(signal.SIGTERM)
    assert pod.wait(timeout=60) != 0
    # Its lock is free, so the program has ended too.
    assert pz_github.sync(to=tmp_path / "lake", token=TOKEN, max_time=1).state == "behind"


def test_clickhouse_equals_the_folder_each_day(start_server, tmp_path):
    server, url = start_server("--lifelike", tmp_path / "git", "--weeks", "2", "--play-days")
    lake, counts = tmp_path / "it's a lake", []
    # In a process of its own, since it does not get along with other libraries.
    script = """
import sys, chdb.session
with chdb.session.Session(sys.argv[1]) as session:
    session.query(sys.stdin.read())
    for table in sys.argv[2:]:
        session.query(f"select * from github.{table} into outfile '{table}.parquet' truncate")
"""
    for _ in range(3):
        pz_github.sync("acme/*", to=lake, url=url, token=TOKEN)
        tables = [it.name for it in lake.glob("[a-z]*") if it.is_dir()]
        sql = subprocess.check_output(
            [sys.executable, ROOT / "examples/warehouse/to_clickhouse.py", lake]
        )
        subprocess.run(
            [sys.executable, "-c", script, "db", *tables], input=sql, cwd=tmp_path, check=True
        )
        for table in tables:
            ours = pq.read_table(lake / table)
            theirs = pq.read_table(tmp_path / f"{table}.parquet").cast(ours.schema)
            assert sorted(map(str, theirs.to_pylist())) == sorted(map(str, ours.to_pylist())), table
        counts.append(pq.read_table(lake / "pulls_conversation").num_rows)
        print(file=server.stdin, flush=True)
        server.stdout.readline()
    assert counts == sorted(set(counts), reverse=True)
