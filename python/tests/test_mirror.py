"""`sync`, `status` and `verify`, which run the wheel's program."""

import json
import os
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest
import pz_github
from fake_server import TOKEN
from postgres_server import PASSWORD, running_postgres

REPO = "fixture/repo"


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "-my lake"


@pytest.fixture
def commands(monkeypatch):
    """The command lines that have been started."""
    started, popen = [], subprocess.Popen

    def start(command, **options):
        started.append(" ".join(map(str, command)))
        return popen(command, **options)

    monkeypatch.setattr(subprocess, "Popen", start)
    return started


def test_a_copy_is_made_repeated_described_and_compared(serve, lake, commands, monkeypatch, caplog):
    caplog.set_level("INFO", "pz_github")
    # The argument wins over the environment.
    monkeypatch.setenv("PZ_GITHUB_APP_ID", "7")
    options = {
        "url": serve(),
        "token": TOKEN,
        "issues:per_page": 10,
        "max_time": timedelta(hours=1),
    }
    report = pz_github.sync(REPO, to=lake, kinds=["issues", "pulls/stats"], **options)
    assert (report.state, report.problems) == ("up_to_date", [])
    assert [(it.kind, it.added) for it in report.kinds] == [("issues", 27), ("pulls/stats", 30)]
    assert report.requests.charged > 3
    assert pq.read_table(lake / "issues").num_rows == 27
    assert any(line.startswith("issues ") for line in caplog.messages)
    assert [it.added for it in pz_github.sync(to=lake, token=TOKEN).kinds] == [0, 0]

    status = pz_github.status(lake, max_age="1h")
    assert (status.state, status.targets, status.kinds[0].rows) == ("up_to_date", [REPO], 27)
    assert abs(datetime.now(UTC) - status.kinds[0].synced_at) < timedelta(hours=1)
    assert {it.problem for it in pz_github.status(lake, max_age=0.001).problems} == {"stale"}
    assert pz_github.verify(lake, deep=True, token=TOKEN).equal
    assert commands and TOKEN not in " ".join([*commands, *caplog.messages])


def test_a_difference_is_a_result(start_server, lake):
    server, url = start_server("--generate-org", "acme=1", "--play-nights", "acme")
    pz_github.sync("acme/*", to=lake, kinds="issues", url=url, token=TOKEN)
    print(file=server.stdin, flush=True)
    server.stdout.readline()
    found = pz_github.verify(lake, kinds=["issues"], deep=True, token=TOKEN)
    [difference] = found.differences
    assert (found.equal, difference.repo) == (False, "acme/repo-1")
    assert difference.missing.count == len(difference.missing.keys) > 0


@pytest.mark.parametrize("app", [{"app_id": "7"}, {"app_id": "7", "private_key_file": "gone.pem"}])
def test_a_token_comes_before_an_app_that_the_copy_remembers(serve, lake, app):
    pz_github.sync(REPO, to=lake, kinds="labels", url=serve(), token=TOKEN)
    manifest = json.loads((lake / "pz-github.json").read_text())
    manifest["options"]["connection"] |= app
    (lake / "pz-github.json").write_text(json.dumps(manifest))
    assert pz_github.verify(lake, deep=True, token=TOKEN).equal
    assert pz_github.sync(to=lake, token=TOKEN).state == "up_to_date"


def test_being_behind_is_a_result(serve, lake):
    url = serve("--latency-ms", "400")
    report = pz_github.sync(REPO, to=lake, kinds="issues", url=url, per_page=2, max_time=1)
    assert report.state == pz_github.status(lake).state == "behind"
    assert "pz-github sync" in report.problems[0].remedy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": "fixture/force-404"}, "HTTP 404"),
        ({"targets": "--full"}, "is not a target"),
        ({"kinds": "workflow_runs"}, "did you mean 'actions/runs'"),
        ({"max_time": "soon"}, "invalid value 'soon'"),
        ({"tokn": TOKEN}, "did you mean 'token'"),
        ({"token": ""}, "must not be empty"),
        ({"token": TOKEN, "app_id": 7}, "two ways to sign in"),
        ({"private_key": TOKEN, "app_id": 7}, "holds no unencrypted RSA key"),
    ],
)
def test_a_failure_is_an_error_with_our_message(serve, lake, commands, arguments, message):
    with pytest.raises(pz_github.Error, match=f"^github: .*{message}") as raised:
        pz_github.sync(**{"targets": REPO, "kinds": "issues", **arguments}, to=lake, url=serve())
    assert TOKEN not in " ".join([*commands, str(raised.value)])


@pytest.mark.parametrize("whom", [os.kill, os.killpg], ids=["notebook", "terminal"])
def test_ctrl_c_commits_and_is_a_keyboard_interrupt(serve, python, lake, whom):
    url = serve("--budget", "8")
    child = python(f"""
import logging, os
os.setpgid(0, 0)
logging.basicConfig(level="INFO")
pz_github.sync({REPO!r}, to={str(lake)!r}, kinds="issues", url={url!r}, token={TOKEN!r}, per_page=3)
""")
    assert any(line.startswith("WARNING:pz_github:") and "waiting" in line for line in child.stdout)
    whom(child.pid, signal.SIGINT)
    printed = child.stdout.read()
    assert child.wait() == -signal.SIGINT
    assert "ROWS READ" in printed and printed.endswith("KeyboardInterrupt\n")
    assert 3 < pq.read_table(lake / "issues").num_rows < 27


def test_a_databases_password_stays_off_the_command_line(serve, stack, commands):
    address = stack.enter_context(running_postgres()).replace("-password", "%2Dpassword")
    url = serve()
    pz_github.sync(REPO, to=address, schema="own", kinds="issues", url=url)
    as_parameter = address.replace(":test%2Dpassword", "") + f"?password={PASSWORD}&schema=own"
    assert pz_github.status(as_parameter).kinds[0].rows == 27
    assert pz_github.verify(address, schema="own", deep=True, url=url).equal
    assert pz_github.status(address, schema="own").state == "up_to_date"
    assert not [it for it in commands if "pz-github" in it and "password" in it]
