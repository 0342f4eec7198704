"""`examples/dbt` over a synced folder and over `examples/pz`, day after day.

Usage: models.py FAKE_GITHUB PZ_GITHUB PZ_CONNECTOR_GITHUB

The days are those of fake-server/src/data/lifelike/days.rs.
"""

import os
import shutil
import subprocess
import sys
import time
import unittest
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from dbt_project import DATABASE, PROJECT, DbtError, DbtProject
from fake_server import TOKEN, running
from pz_project import PzProject

KINDS = (PROJECT / "kinds.txt").read_text().strip()
FORMAT_1 = PROJECT.parents[1] / "tests/snapshots/1.sql"
FORMAT_1_DAY = date(2026, 1, 2)
# The last day of two weeks of history.
FIRST_DAY = date(2026, 1, 18)
SNAPSHOT = "run --select +daily_snapshot"
BUILD = "build --exclude-resource-type unit_test"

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
SNAPSHOT_TABLES = [f"snapshot_{name}" for name in [*GITHUB_ETL, "log"]]

Tables = dict[str, Counter[str]]


def query(folder: Path, sql: str) -> list[Any]:
    with duckdb.connect(folder / DATABASE) as database:
        return database.sql(sql).fetchall()


def row_text(row: tuple[Any, ...]) -> str:
    # A sum's last digits depend on the order of its terms.
    return repr([round(it, 9) if isinstance(it, float) else it for it in row])


def contents(folder: Path, tables: list[str], where: str = "true") -> Tables:
    with duckdb.connect(folder / DATABASE) as database:
        found = {it: database.sql(f"from {it} where {where}").fetchall() for it in tables}
    return {table: Counter(map(row_text, rows)) for table, rows in found.items()}


def snapshot(folder: Path, day: date) -> Tables:
    return contents(folder, SNAPSHOT_TABLES, f"snapshot_date = '{day}'")


def evening(day: date) -> str:
    return f"{day} 23:00:00"


class Models(unittest.TestCase):
    dbt: DbtProject

    @classmethod
    def setUpClass(cls) -> None:
        cls.dbt = DbtProject(Path(cls.enterClassContext(TemporaryDirectory())))

    def setUp(self) -> None:
        self.home = Path(self.enterContext(TemporaryDirectory(prefix="it's [a] café ")))
        history = ["--lifelike", str(self.home / "git"), "--weeks", "2", "--play-days"]
        self.server, self.url = self.enterContext(running(Path(sys.argv[1]), *history))
        self.lake = self.home / "lake"

    def sync(self, lake: Path, kinds: str = KINDS, target: str = "acme/*") -> None:
        command = [sys.argv[2], "sync", target, "--to", str(lake), "--kinds", kinds]
        command += ["--url", self.url, "--set", f"cache_dir={self.home / 'clones'}"]
        if "pulls/commits/files" in kinds:
            command += ["--set", "pulls/commits/files:merges=true"]
        environment = {"GH_ENTERPRISE_TOKEN": TOKEN, "PATH": os.environ["PATH"]}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def play_next_day(self) -> date:
        assert self.server.stdin and self.server.stdout
        print(file=self.server.stdin, flush=True)
        return datetime.fromisoformat(self.server.stdout.readline().strip()).date()

    def with_format_1(self, name: str) -> Path:
        folder = self.home / name
        folder.mkdir()
        with duckdb.connect(folder / DATABASE) as database:
            database.execute(FORMAT_1.read_text())
        return folder

    def test_each_day_equals_a_new_sync_and_earlier_days_stay(self) -> None:
        config = {"url": self.url, "cache_dir": str(self.home / "pz-clones")}
        pz = PzProject(PROJECT.parent / "pz", self.home, Path(sys.argv[3]), TOKEN, config)
        sources = {
            self.with_format_1("from lake"): {"lake": self.lake},
            self.with_format_1("from pz"): {"warehouse": pz.warehouse},
        }
        expected = {FORMAT_1_DAY: snapshot(next(iter(sources)), FORMAT_1_DAY)}

        def take(day: date, command: str) -> dict[str, int]:
            """Returns the rows that pz read."""
            if day not in expected:
                new = self.home / str(day)
                self.sync(new / "lake")
                self.dbt.invoke(command, new, lake=new / "lake", now=evening(day))
                expected[day] = snapshot(new, day)
            self.sync(self.lake)
            landed = pz.run()
            for folder, source in sources.items():
                self.dbt.invoke(command, folder, **source, now=evening(day))
                days = query(folder, "select distinct snapshot_date from snapshot_pull_requests")
                self.assertCountEqual([it for (it,) in days], expected)
                for stored, tables in expected.items():
                    label = f"{stored} {folder.name} on {day}"
                    self.assert_same_rows(snapshot(folder, stored), tables, label)
            return landed

        first = take(FIRST_DAY, SNAPSHOT)
        self.assertEqual(
            set(first), {it.replace("/", "_").replace("-", "_") for it in KINDS.split(",")}
        )
        self.assertNotIn(0, first.values())
        self.assertEqual(take(self.play_next_day(), SNAPSHOT)["pulls"], 2)
        self.assertEqual(take(self.play_next_day(), SNAPSHOT)["pulls"], 2)
        self.assertEqual(take(self.play_next_day(), SNAPSHOT)["pulls"], 0)
        self.play_next_day()
        last_day = self.play_next_day()
        take(last_day, BUILD)
        take(last_day, f"{SNAPSHOT} --full-refresh")

        new = self.home / str(last_day)
        for folder in sources:
            self.assert_shows_the_script(folder)
            self.assert_same_tables(folder, new)
            for day in expected.keys() - {FORMAT_1_DAY}:
                self.assert_exported(folder, day)

    def assert_shows_the_script(self, folder: Path) -> None:
        """Equal snapshots could be equally wrong."""
        [(last,)] = query(folder, "select max(number) from pull_requests where repo = 'acme/api'")
        edited, merged, pushed, stripped = range(last - 3, last + 1)

        def daily(value: str, table: str, number: int) -> list[Any]:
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
        self.assertEqual(daily("max(bug_id)", "pull_requests", edited), [None] + [2048757] * 4)
        self.assertEqual(daily("max(labels)", "pull_requests", edited), [[]] + [[label]] * 4)
        self.assertEqual(daily("max(date_landed)", "pull_requests", merged), [None] + [landed] * 4)
        self.assertEqual(daily("count(distinct commit_sha)", "commits", pushed), [2, 2, 1, 1, 2])
        self.assertEqual(daily("count(comment_id)", "comments", edited), [2, 1, 1, 1, 1])
        self.assertEqual(daily("count(comment_id)", "comments", stripped), [1, 1, 0, 0, 1])
        self.assertEqual(daily("count(review_id)", "reviewers", stripped), [1, 1, 0, 0, 0])
        names = "select list_sort(list(distinct target_repository)) from snapshot_pull_requests"
        self.assertEqual(
            query(folder, f"{names} group by snapshot_date order by snapshot_date")[-2:],
            [
                (["acme/api", "acme/tools", "acme/web"],),
                (["acme/api", "acme/mobile", "acme/site", "acme/tools"],),
            ],
        )

    def assert_same_tables(self, folder: Path, new: Path) -> None:
        columns = (
            "select table_name, column_name, data_type from duckdb_columns() where not internal"
        )
        self.assertCountEqual(query(folder, columns), query(new, columns))
        tables = {it for (it,) in query(new, "show tables")} - set(SNAPSHOT_TABLES)
        # A deleted comment stays in `issues/comments` until a full read.
        compared = sorted(tables - {"pull_comments"})
        expected = contents(new, compared)
        self.assertEqual([table for table, rows in expected.items() if not rows], [])
        self.assert_same_rows(contents(folder, compared), expected, folder.name)

    def assert_same_rows(self, found: Tables, expected: Tables, label: str) -> None:
        for table, rows in expected.items():
            extra, missing = list(found[table] - rows), list(rows - found[table])
            self.assertEqual((extra, missing), ([], []), f"{table}, {label}")

    def assert_exported(self, folder: Path, day: date) -> None:
        for name, columns in GITHUB_ETL.items():
            exported = pq.read_table(
                pa.py_buffer((folder / f"export/{name}/{day}.parquet").read_bytes())
            )
            types = {column.name: column.type for column in exported.schema}
            self.assertEqual(types, GITHUB_ETL_SHARED | columns)
            stored = f"select {', '.join(types)} from snapshot_{name} where snapshot_date = '{day}'"
            in_utc = [
                [it.replace(tzinfo=UTC) if isinstance(it, datetime) else it for it in row]
                for row in query(folder, stored)
            ]
            self.assertCountEqual([list(row.values()) for row in exported.to_pylist()], in_utc)

    def test_a_stored_day_survives_mistakes(self) -> None:
        self.sync(self.lake, "pulls")
        folder = self.with_format_1("tables")
        stored = contents(folder, SNAPSHOT_TABLES)
        lake = {"lake": self.lake}
        mistakes: list[tuple[dict[str, Any], str]] = [
            ({}, "Name one source"),
            ({"lake": self.home}, "has no pz-github.json"),
            ({"warehouse": self.home / "none.duckdb"}, "does not exist"),
            (lake | {"snapshot_date": "2026-02-30"}, "must be a date"),
            (lake | {"snapshot_date": FORMAT_1_DAY - timedelta(1)}, "is before the stored day"),
            (lake | {"snapshot_date": FORMAT_1_DAY}, "is stored, and is over"),
        ]
        for variables, message in mistakes:
            with self.subTest(message), self.assertRaisesRegex(DbtError, message):
                self.dbt.invoke(SNAPSHOT, folder, now=evening(FIRST_DAY), **variables)
        self.dbt.invoke(f"{SNAPSHOT} --empty", folder, **lake, now=evening(FORMAT_1_DAY))
        self.assertEqual(contents(folder, SNAPSHOT_TABLES), stored)

        self.dbt.invoke("run-operation export_snapshot", folder, snapshot_date=FORMAT_1_DAY)
        self.assert_exported(folder, FORMAT_1_DAY)

    def test_missing_and_empty_kinds_give_nulls_and_no_rows(self) -> None:
        self.sync(self.lake, "pulls,pulls/conversation,deployments")
        for kind in ["pulls_conversation", "deployments"]:
            for repository in (self.lake / kind).glob("*/"):
                shutil.rmtree(repository)
        folder = self.home / "tables"
        before = datetime.now(UTC).date()
        self.dbt.invoke(BUILD, folder, lake=self.lake)

        [(pulls,)] = query(folder, "select count(*) from pull_requests where additions is null")
        self.assertGreater(pulls, 40)
        unknown = "review_count is null and teams is null and times_reopened is null"
        self.assertEqual(
            query(folder, f"select count(*) from pull_facts where {unknown}"), [(pulls,)]
        )
        self.assertEqual(query(folder, "from deployment_facts"), [])
        log = query(folder, "select snapshot_date, row_count from snapshot_log order by row_count")
        self.assertEqual([count for _, count in log], [0, 0, 0, pulls])
        self.assertIn({day for day, _ in log}, [{before}, {datetime.now(UTC).date()}])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    # A zone in which it is another day than in UTC.
    os.environ["TZ"] = "Etc/GMT-14" if datetime.now(UTC).hour >= 11 else "Etc/GMT+12"
    time.tzset()
    unittest.main(argv=sys.argv[:1])
