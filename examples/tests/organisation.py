"""The sample organisation, and ways to look at the tables that are built from it."""

import os
import subprocess
from collections import Counter
from datetime import date, datetime

import duckdb
from dbt_project import DATABASE, PROJECT
from fake_server import TOKEN
from paths import ROOT

KINDS = (PROJECT / "kinds.txt").read_text().strip()
FORMAT_1 = ROOT / "tests/snapshots/1.sql"
FORMAT_1_DAY = date(2026, 1, 2)
# The last day of two weeks of history.
FIRST_DAY = date(2026, 1, 18)
SNAPSHOT = "run --select +daily_snapshot"
BUILD = "build --exclude-resource-type unit_test"
SNAPSHOT_TABLES = [
    f"snapshot_{it}" for it in ["pull_requests", "commits", "reviewers", "comments", "log"]
]


class Organisation:
    """`acme` on a fake server whose days pass when it is told."""

    def __init__(self, start_server, cli, home):
        history = ["--lifelike", home / "git", "--weeks", "2", "--play-days"]
        self.server, self.url = start_server(*history)
        self.cli, self.clones = cli, home / "clones"

    def run(self, *arguments):
        passed = {name: it for name, it in os.environ.items() if name.startswith(("AWS_", "PATH"))}
        environment = passed | {"GH_ENTERPRISE_TOKEN": TOKEN}
        done = subprocess.run(
            [self.cli, *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    def sync(self, lake, kinds=KINDS, *options, target="acme/*"):
        command = ["sync", target, "--to", lake, "--kinds", kinds, *options]
        command += ["--url", self.url, "--set", f"cache_dir={self.clones}"]
        if "pulls/commits/files" in kinds:
            command += ["--set", "pulls/commits/files:merges=true"]
        self.run(*command)
        return lake

    def play_next_day(self):
        print(file=self.server.stdin, flush=True)
        return datetime.fromisoformat(self.server.stdout.readline().strip()).date()


def query(folder, sql):
    with duckdb.connect(folder / DATABASE) as database:
        return database.sql(sql).fetchall()


def row_text(row):
    # A sum's last digits depend on the order of its terms.
    return repr([round(it, 9) if isinstance(it, float) else it for it in row])


def contents(folder, tables, where="true", without=()):
    columns = f"columns(lambda name: name not in {list(without)})"
    with duckdb.connect(folder / DATABASE) as database:
        found = {
            it: database.sql(f"select {columns} from {it} where {where}").fetchall()
            for it in tables
        }
    return {table: Counter(map(row_text, rows)) for table, rows in found.items()}


def evening(day):
    return f"{day} 23:00:00"


def with_format_1(folder):
    folder.mkdir()
    with duckdb.connect(folder / DATABASE) as database:
        database.execute(FORMAT_1.read_text())
    return folder


def assert_same_rows(found, expected, label):
    for table, rows in expected.items():
        extra, missing = list(found[table] - rows), list(rows - found[table])
        assert (extra, missing) == ([], []), f"{table}, {label}"
