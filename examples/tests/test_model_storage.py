"""`examples/dbt` over the other destinations, and without a disk that lasts."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from dbt_project import DbtError
from deltalake import DeltaTable
from minio_server import running_minio
from organisation import (
    FIRST_DAY,
    FORMAT_1_DAY,
    SNAPSHOT,
    SNAPSHOT_TABLES,
    assert_same_rows,
    contents,
    evening,
    query,
    with_format_1,
)
from postgres_server import running_postgres

HISTORY = "s3://lake/history"


@pytest.fixture
def bucket(stack, monkeypatch):
    for name in [it for it in os.environ if it.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in stack.enter_context(running_minio()).items():
        monkeypatch.setenv(name, value)
    return "s3://lake/github"


@pytest.mark.parametrize("destination", ["delta", "postgres"])
def test_every_destination_gives_the_tables_of_a_folder(destination, built, dbt, home, stack):
    if destination == "delta":
        copy, options = home / "delta", ["--format", "delta"]
    else:
        copy, options = stack.enter_context(running_postgres()) + "?schema=our%20copy", []
    built.acme.run("copy", built.lake, copy, *options)
    # All else is made from these.
    dbt.invoke("run --select +staging", home / "tables", lake=copy, now=built.now)

    staged = query(built.folder, "show tables from main_staging")
    tables = [f"main_staging.{it}" for (it,) in staged if it not in ("int_items", "stg_kinds")]
    # PostgreSQL does not keep the order of an object's keys.
    expected, found = (
        contents(it, tables, without=["field_values"]) for it in [built.folder, home / "tables"]
    )
    assert len(expected) > 40
    assert [table for table, rows in expected.items() if not rows] == []
    assert_same_rows(found, expected, destination)


def test_three_nights_from_an_empty_folder_and_a_bucket(dbt, acme, bucket, home):
    kinds = "pulls,pulls/reviews,pulls/conversation"
    days, taken = [FIRST_DAY], {}
    for night in range(3):
        if night:
            days.append(acme.play_next_day())
        # The last sync leaves two repositories out.
        acme.sync(bucket, kinds, target="acme/*" if night < 2 else "acme/api")
        # The first run also has the days of an earlier release.
        folder = home / "night" if night else with_format_1(home / "night")
        dbt.invoke(SNAPSHOT, folder, lake=bucket, history=HISTORY, now=evening(days[-1]))
        for day in [days[-1]] if night else [days[-1], FORMAT_1_DAY]:
            taken[day] = contents(folder, SNAPSHOT_TABLES, f"snapshot_date = '{day}'")
        shutil.rmtree(folder)

    folder, source = home / "later", {"lake": bucket, "history": HISTORY}
    with pytest.raises(DbtError, match="is stored, and is over"):
        dbt.invoke(
            SNAPSHOT, folder, **source, snapshot_date=days[-1], now=evening(days[-1] + timedelta(1))
        )
    # The same day again replaces it.
    dbt.invoke("run --select daily_snapshot", folder, **source, now=evening(days[-1]))
    for _ in range(2):
        dbt.invoke("run-operation fetch_history", folder, history=HISTORY)
    for day, tables in taken.items():
        assert_same_rows(contents(folder, tables, f"snapshot_date = '{day}'"), tables, day)

    stale = "select distinct snapshot_date, target_repository"
    stale += " from snapshot_pull_requests where is_stale"
    assert sorted(query(folder, stale)) == [(days[-1], "acme/tools"), (days[-1], "acme/web")]
    saved = DeltaTable(f"{HISTORY}/snapshot_pull_requests", storage_options={"allow_http": "true"})
    rows = pa.table(saved.scan()).to_pylist()
    assert [(len(rows),)] == query(folder, "select count(*) from snapshot_pull_requests")
    assert {it["snapshot_date"] for it in rows} == {FORMAT_1_DAY, *days}
    assert min(it["date_created"] for it in rows) == datetime(2026, 1, 1, 9, tzinfo=UTC)


def test_sources_are_as_fresh_as_status_says(built, dbt, home):
    command, now = "source freshness --select source:github._status source:github.pulls", built.now
    results = dbt.invoke(command, home, lake=built.lake, now=now + timedelta(hours=35))
    assert [round(it.age / 3600) for it in results if hasattr(it, "age")] == [35, 35]
    with pytest.raises(DbtError, match="_status"):
        dbt.invoke(command, home, lake=built.lake, now=now + timedelta(hours=37))
