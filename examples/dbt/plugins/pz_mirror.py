"""Lets the models read a copy in Delta tables or in PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection
from pz_storage import Scratch, add_function, delta_table, require


class Delta:
    def __init__(self, root: str) -> None:
        self.root = root

    def tables(self, wanted: list[str]) -> list[str]:
        return [name for name in wanted if delta_table(self.root, name)]

    @contextmanager
    def read(self, name: str) -> Iterator[Any]:
        table = delta_table(self.root, name)
        yield table and table.scan()


class Postgres:
    def __init__(self, address: str) -> None:
        # `schema` is pz-github's own parameter, which libpq would refuse.
        base, _, query = address.partition("?")
        parameters = dict(it.partition("=")[::2] for it in query.split("&") if it)
        self.schema = unquote(parameters.pop("schema", "github"))
        self.address = f"{base}?{'&'.join(map('='.join, parameters.items()))}"

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        require("adbc_driver_postgresql", "pyarrow")
        from adbc_driver_postgresql import dbapi

        with dbapi.connect(self.address) as connection, connection.cursor() as cursor:
            yield cursor

    def names(self, cursor: Any) -> set[str]:
        # Not information_schema, which would hide a table that the role may not read.
        cursor.execute("select tablename::text from pg_tables where schemaname = $1", [self.schema])
        return {name for (name,) in cursor.fetchall()}

    def tables(self, wanted: list[str]) -> list[str]:
        with self.cursor() as cursor:
            return sorted(self.names(cursor).intersection(wanted))

    @contextmanager
    def read(self, name: str) -> Iterator[Any]:
        path = ".".join('"' + it.replace('"', '""') + '"' for it in [self.schema, name])
        with self.cursor() as cursor:
            is_there = name in self.names(cursor)
            yield cursor.execute(f"select * from {path}").fetch_record_batch() if is_there else None


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        lake = str(plugin_config["lake"])
        is_postgres = lake.startswith(("postgres://", "postgresql://"))
        self.copy = Postgres(lake) if is_postgres else Delta(lake)
        self.scratch = Scratch()

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        add_function(conn, self.mirror_tables, "text[]")
        add_function(conn, self.mirror_file, "text")

    def mirror_tables(self, wanted: str) -> list[str]:
        return self.copy.tables(wanted.split(","))

    def mirror_file(self, table: str) -> str | None:
        """The table as it is now, in a Parquet file."""
        with self.copy.read(table) as rows:
            return None if rows is None else self.scratch.write(rows)
