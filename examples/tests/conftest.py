from contextlib import ExitStack
from datetime import datetime
from functools import partial
from types import SimpleNamespace

import pytest
from dbt_project import DbtProject
from fake_server import running
from organisation import Organisation, contents, evening, query


@pytest.fixture(scope="session")
def dbt(tmp_path_factory):
    home = tmp_path_factory.mktemp("dbt")
    return DbtProject(home)


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "it's [a] café"
    home.mkdir()
    return home


@pytest.fixture
def acme(start_server, cli, home):
    return Organisation(start_server, cli, home)


@pytest.fixture(scope="session")
def built(dbt, binaries, cli, tmp_path_factory):
    """A folder of all the models' kinds, in which a comment has been deleted, and its tables."""
    home = tmp_path_factory.mktemp("built")
    with ExitStack() as stack:
        start_server = partial(running, binaries / "fake-github")
        acme = Organisation(lambda *it: stack.enter_context(start_server(*it)), cli, home)
        options = ["--set", "pulls/stats:extra_columns=all,author_email"]
        lake = acme.sync(home / "lake", "models", *options)
        now = datetime.fromisoformat(evening(acme.play_next_day()))
        acme.sync(lake, "models")
    dbt.invoke("run", home / "tables", lake=lake, now=now)
    assert query(home / "tables", "from main_staging.stg_deletions")
    names = [it for (it,) in query(home / "tables", "show tables")]
    assert {"alert_facts", "monthly_cost", "board_item_durations"} < set(names)
    assert all(contents(home / "tables", names).values())
    assert query(home / "tables", "from pull_facts where author_email like '%@%'")
    return SimpleNamespace(acme=acme, lake=lake, folder=home / "tables", now=now)
