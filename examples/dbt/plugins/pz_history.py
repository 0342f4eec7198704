"""Keeps the days of the snapshot in Delta tables, so that the database need not last."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from threading import Lock
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from pz_storage import Scratch, add_function, delta_table, location, storage_options

LOG = "snapshot_log"
TABLES = ["snapshot_pull_requests", "snapshot_commits", "snapshot_reviewers", "snapshot_comments"]


def with_times_as(type: str, rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Few readers of Delta know times without a zone."""
    columns = [
        f'"{name}"::{type} as "{name}"' if str(own).startswith("TIMESTAMP") else f'"{name}"'
        for name, own in zip(rows.columns, rows.types, strict=True)
    ]
    return rows.select(", ".join(columns))


def days_of(log: DuckDBPyRelation, table: str) -> set[date]:
    rows = log.filter(f"table_name = '{table}'").select("snapshot_date").fetchall()
    return {day for (day,) in rows}


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.root = str(plugin_config["history"])
        self.scratch = Scratch()
        # The four tables share the log.
        self.lock = Lock()

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        if self.root and "://" not in self.root and set("[]%") & set(os.path.abspath(self.root)):
            raise ValueError("deltalake cannot keep the history in a path with [, ] or %.")
        if self.root:
            self.connection = conn
            add_function(conn, self.history_log, "text")
            add_function(conn, self.history_save, "bigint")
            add_function(conn, self.history_fetch, "bigint")

    def history_log(self) -> str | None:
        """The history's log, in a Parquet file."""
        log = delta_table(self.root, LOG)
        return self.scratch.write(log.scan()) if log else None

    def history_save(self, table: str, day: date) -> int:
        """Writes this day of a table, and any other that only the database has."""
        with self.lock, self.database() as database:
            own = days_of(database.table(LOG), table)
            days = sorted(own - self.saved_days(database, table) | {day})
            for it in days:
                rows = f"snapshot_date = '{it}'"
                self.replace(database, table, rows, partition_by=["snapshot_date"])
                # Last, since it says that the day is there.
                self.replace(database, LOG, f"{rows} and table_name = '{table}'")
        return len(days)

    def history_fetch(self) -> int:
        """Adds the days that the database lacks."""
        log, fetched = self.history_log(), set()
        if log is None:
            raise ValueError("The variable history names a place without snapshots.")
        with self.database() as database:
            database.register("saved_log", database.read_parquet(log))
            for table in TABLES:
                days = days_of(database.table("saved_log"), table)
                for day in sorted(days - days_of(database.table(LOG), table)):
                    self.fetch(database, table, day)
                    fetched.add(day)
        return len(fetched)

    def fetch(self, database: DuckDBPyConnection, table: str, day: date) -> None:
        saved, where = delta_table(self.root, table), f"snapshot_date = '{day}'"
        if saved is None:
            raise ValueError(f"The history's log lists {table}, but that table is gone.")
        rows = database.read_parquet(self.scratch.write(saved.scan(predicate=where)))
        rows = with_times_as("timestamp", rows.select("snapshot_date, * exclude (snapshot_date)"))
        database.register("saved", rows)
        database.execute(f"""
            begin;
            create table if not exists {table} as from saved limit 0;
            alter table {table} add column if not exists synced_at timestamp;
            alter table {table} add column if not exists is_stale boolean;
            insert into {table} by name from saved;
            insert into {LOG} by name from saved_log where {where} and table_name = '{table}';
            commit
        """)

    @contextmanager
    def database(self) -> Iterator[DuckDBPyConnection]:
        with self.connection.cursor() as database:
            yield database.execute("set session TimeZone = 'UTC'")

    def saved_days(self, database: DuckDBPyConnection, table: str) -> set[date]:
        log = self.history_log()
        return days_of(database.read_parquet(log), table) if log else set()

    def replace(self, database: DuckDBPyConnection, table: str, where: str, **options: Any) -> None:
        from deltalake import write_deltalake

        rows = with_times_as("timestamptz", database.table(table).filter(where))
        write_deltalake(
            location(self.root, table),
            rows.to_arrow_reader(),
            mode="overwrite",
            predicate=where,
            schema_mode="merge",
            storage_options=storage_options(),
            **options,
        )
