"""`examples/dbt` over a synced folder and over `examples/pz`, day after day.

The days are those that `fake-github --play-days` plays.
"""

import json
import shutil
import time
from datetime import UTC, datetime, timedelta
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dbt_project import PROJECT, DbtError
from fake_server import TOKEN
from organisation import (
    BUILD,
    FIRST_DAY,
    FORMAT_1_DAY,
    KINDS,
    SNAPSHOT,
    SNAPSHOT_TABLES,
    assert_same_rows,
    contents,
    evening,
    query,
    with_format_1,
)
from pz_project import PzProject

# pz's tables do not say how old they are, and stored days of format 1 lack the columns.
AGES = ["synced_at", "is_stale"]

INTEGER, STRING, TIMESTAMP = pa.int64(), pa.string(), pa.timestamp("us", "UTC")
GITHUB_ETL_SHARED = dict(
    snapshot_date=pa.date32(), target_repository=STRING, pull_request_id=INTEGER
)
GITHUB_ETL_AUTHORED = dict(date_created=TIMESTAMP, author_username=STRING, author_email=STRING)
GITHUB_ETL = {
    "pull_requests": dict(
        current_status=STRING,
        date_created=TIMESTAMP,
        date_modified=TIMESTAMP,
        date_landed=TIMESTAMP,
        date_approved=TIMESTAMP,
        labels=pa.list_(STRING),
        bug_id=INTEGER,
    ),
    "commits": GITHUB_ETL_AUTHORED
    | dict(commit_sha=STRING, filename=STRING, lines_added=INTEGER, lines_removed=INTEGER),
    "reviewers": dict(
        date_reviewed=TIMESTAMP, reviewer_username=STRING, reviewer_email=STRING, status=STRING
    ),
    "comments": GITHUB_ETL_AUTHORED
    | dict(comment_id=INTEGER, character_count=INTEGER, status=STRING),
}


def snapshot(folder, day):
    return contents(folder, SNAPSHOT_TABLES, f"snapshot_date = '{day}'", without=AGES)


@pytest.fixture(scope="module", autouse=True)
def zone_in_which_it_is_another_day_than_in_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Etc/GMT-14" if datetime.now(UTC).hour >= 11 else "Etc/GMT+12")
        time.tzset()
        yield
    time.tzset()


def test_each_day_equals_a_new_sync_and_earlier_days_stay(pzhost, shim, dbt, acme, home):
    config = {"url": acme.url, "cache_dir": str(home / "pz-clones")}
    pz = PzProject(PROJECT.parent / "pz", home, partial(pzhost.Host, shim), TOKEN, config)
    sources = {
        with_format_1(home / "from lake"): {"lake": home / "lake"},
        with_format_1(home / "from pz"): {"warehouse": pz.warehouse},
    }
    expected = {FORMAT_1_DAY: snapshot(next(iter(sources)), FORMAT_1_DAY)}

    def take(day, command):
        """Returns the rows that pz read."""
        if day not in expected:
            new = home / str(day)
            dbt.invoke(command, new, lake=acme.sync(new / "lake"), now=evening(day))
            expected[day] = snapshot(new, day)
        acme.sync(home / "lake")
        landed = pz.run()
        for folder, source in sources.items():
            dbt.invoke(command, folder, **source, now=evening(day))
            days = query(folder, "select distinct snapshot_date from snapshot_pull_requests")
            assert {it for (it,) in days} == expected.keys()
            for stored, tables in expected.items():
                label = f"{stored} {folder.name} on {day}"
                assert_same_rows(snapshot(folder, stored), tables, label)
        return landed

    first = take(FIRST_DAY, SNAPSHOT)
    assert set(first) == {it.replace("/", "_").replace("-", "_") for it in KINDS.split(",")}
    assert 0 not in first.values()
    assert take(acme.play_next_day(), SNAPSHOT)["pulls"] == 2
    assert take(acme.play_next_day(), SNAPSHOT)["pulls"] == 2
    assert take(acme.play_next_day(), SNAPSHOT)["pulls"] == 0
    acme.play_next_day()
    last_day = acme.play_next_day()
    take(last_day, BUILD)
    take(last_day, f"{SNAPSHOT} --full-refresh")

    for folder in sources:
        assert_shows_the_script(folder)
        assert_same_tables(folder, home / str(last_day))
        for day in expected.keys() - {FORMAT_1_DAY}:
            assert_exported(folder, day)


def test_a_stored_day_survives_mistakes(dbt, acme, home):
    lake = {"lake": acme.sync(home / "lake", "pulls")}
    folder = with_format_1(home / "tables")
    stored = contents(folder, SNAPSHOT_TABLES, without=AGES)
    mistakes = [
        ({}, "Name one source"),
        ({"lake": home}, "has no pz-github.json"),
        ({"warehouse": home / "none.duckdb"}, "does not exist"),
        (lake | {"snapshot_date": "2026-02-30"}, "must be a date"),
        (lake | {"snapshot_date": FORMAT_1_DAY - timedelta(1)}, "is before the stored day"),
        (lake | {"snapshot_date": FORMAT_1_DAY}, "is stored, and is over"),
        (
            lake | {"now": evening(FIRST_DAY + timedelta(2))},
            "Nothing has been synced since 2026-01-18",
        ),
    ]
    for variables, message in mistakes:
        with pytest.raises(DbtError, match=message):
            dbt.invoke(SNAPSHOT, folder, **{"now": evening(FIRST_DAY)} | variables)
    dbt.invoke(f"{SNAPSHOT} --empty", folder, **lake, now=evening(FORMAT_1_DAY))
    assert contents(folder, SNAPSHOT_TABLES, without=AGES) == stored

    dbt.invoke("run-operation export_snapshot", folder, snapshot_date=FORMAT_1_DAY)
    assert_exported(folder, FORMAT_1_DAY)


def test_missing_and_empty_kinds_give_nulls_and_no_rows(dbt, acme, home):
    lake = acme.sync(home / "lake", "pulls,pulls/conversation,deployments")
    for kind in ["pulls_conversation", "deployments"]:
        for repository in (lake / kind).glob("*/"):
            shutil.rmtree(repository)
    # As in a folder that 0.1.0 synced.
    for table in ["_status", "_deletions"]:
        shutil.rmtree(lake / table)
    folder = home / "tables"
    before = datetime.now(UTC).date()
    dbt.invoke(BUILD, folder, lake=lake)

    [(pulls,)] = query(folder, "select count(*) from pull_requests where additions is null")
    assert pulls > 40
    unknown = "review_count is null and teams is null and times_reopened is null"
    assert query(folder, f"select count(*) from pull_facts where {unknown}") == [(pulls,)]
    assert query(folder, "from deployment_facts") == []
    log = query(folder, "select snapshot_date, row_count from snapshot_log order by row_count")
    assert [count for _, count in log] == [0, 0, 0, pulls]
    assert {day for day, _ in log} in [{before}, {datetime.now(UTC).date()}]
    assert query(folder, "select distinct is_stale from snapshot_pull_requests") == [(None,)]

    tables = {it for (it,) in query(folder, "show tables")}
    assert not tables & {"alert_facts", "weekly_alerts", "ci_runs", "repository_controls"}
    states = dict(query(folder, "select kind, state from freshness"))
    assert (states["pulls"], states["dependabot/alerts"]) == ("undated", "not_synced")
    dbt.invoke("test --select weekly_ci weekly_alerts", folder, lake=lake)


def test_what_deletions_lists_is_left_out(dbt, acme, home):
    lake, folder = (
        acme.sync(home / "lake", "repos,members,branches,issues,copilot/seats"),
        home / "tables",
    )
    [issue, *_] = pq.read_table(pa.py_buffer(min(lake.glob("issues/*/*")).read_bytes())).to_pylist()
    [seat, *_] = pq.read_table(
        pa.py_buffer(max(lake.glob("copilot_seats/[!s]*")).read_bytes())
    ).to_pylist()
    api, day = issue["repo_id"], seat["day"].isoformat().replace("+00:00", "Z")
    gone = [
        ("issues", api, {"id": issue["id"]}),
        ("branches", api, {"repo_id": api, "name": "main"}),
        ("-/repos", None, {"id": api}),
        ("-/members", None, {"owner": "acme", "id": seat["user_id"]}),
        ("-/copilot/seats", None, {"owner": "acme", "day": day, "user_id": seat["user_id"]}),
    ]
    tables = [f"stg_{kind.removeprefix('-/').replace('/', '_')}" for kind, *_ in gone]

    def counts():
        dbt.invoke(f"run --select +{' +'.join(tables)}", folder, lake=lake)
        return [query(folder, f"select count(*) from main_staging.{it}")[0][0] for it in tables]

    before = counts()
    with (lake / "_deletions/schema.parquet").open("rb") as file:
        schema = pq.read_schema(file)
    rows = [dict(kind=kind, repo_id=repo_id, key=json.dumps(key)) for kind, repo_id, key in gone]
    with (lake / "_deletions/all.parquet").open("wb") as file:
        pq.write_table(pa.Table.from_pylist(rows, schema), file)
    assert counts() == [count - 1 for count in before]


def assert_shows_the_script(folder):
    """Equal snapshots could be equally wrong."""
    [(last,)] = query(folder, "select max(number) from pull_requests where repo = 'acme/api'")
    edited, merged, pushed, stripped = range(last - 3, last + 1)

    def daily(value, table, number):
        return [it for (it,) in query(folder, f"""
            select {value}
            from (from snapshot_log where table_name = 'snapshot_{table}') as log
            left join snapshot_{table} as it on it.snapshot_date = log.snapshot_date
                and target_repository = 'acme/api' and pull_request_id = {number}
            where log.snapshot_date >= '{FIRST_DAY}'
            group by log.snapshot_date
            order by log.snapshot_date
        """)]  # fmt: skip

    label, landed = 'it\'s {{ urgent }}, "really"', datetime(2026, 1, 19, 9, 50)
    assert daily("max(bug_id)", "pull_requests", edited) == [None] + [2048757] * 4
    assert daily("max(labels)", "pull_requests", edited) == [[]] + [[label]] * 4
    assert daily("max(date_landed)", "pull_requests", merged) == [None] + [landed] * 4
    assert daily("count(distinct commit_sha)", "commits", pushed) == [2, 2, 1, 1, 2]
    assert daily("count(comment_id)", "comments", edited) == [2, 1, 1, 1, 1]
    assert daily("count(comment_id)", "comments", stripped) == [1, 1, 0, 0, 1]
    assert daily("count(review_id)", "reviewers", stripped) == [1, 1, 0, 0, 0]
    names = "select list_sort(list(distinct target_repository)) from snapshot_pull_requests"
    assert query(folder, f"{names} group by snapshot_date order by snapshot_date")[-2:] == [
        (["acme/api", "acme/tools", "acme/web"],),
        (["acme/api", "acme/mobile", "acme/site", "acme/tools"],),
    ]


def assert_same_tables(folder, new):
    columns = "select table_name, column_name, data_type from duckdb_columns() where not internal"
    assert sorted(query(folder, columns)) == sorted(query(new, columns))
    tables = {it for (it,) in query(new, "show tables")} - {*SNAPSHOT_TABLES, "freshness"}
    # Under pz, a deleted comment stays in `issues/comments` until a full read.
    compared = sorted(tables - {"pull_comments"} if folder.name == "from pz" else tables)
    expected = contents(new, compared)
    assert [table for table, rows in expected.items() if not rows] == []
    assert_same_rows(contents(folder, compared), expected, folder.name)


def assert_exported(folder, day):
    for name, columns in GITHUB_ETL.items():
        file = folder / f"export/{name}/{day}.parquet"
        exported = pq.read_table(pa.py_buffer(file.read_bytes()))
        types = {column.name: column.type for column in exported.schema}
        assert types == GITHUB_ETL_SHARED | columns
        stored = f"select {', '.join(types)} from snapshot_{name} where snapshot_date = '{day}'"
        in_utc = [
            [it.replace(tzinfo=UTC) if isinstance(it, datetime) else it for it in row]
            for row in query(folder, stored)
        ]
        rows = [list(row.values()) for row in exported.to_pylist()]
        # By text, since a null cannot be compared.
        in_order = partial(sorted, key=lambda row: list(map(str, row)))
        assert in_order(rows) == in_order(in_utc), name
