"""What both plugins share. They go through Arrow, so DuckDB downloads no extension."""

import os
import uuid
from collections.abc import Callable
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    from deltalake import DeltaTable


def location(root: str, table: str) -> str:
    return f"{root.rstrip('/')}/{table}" if "://" in root else Path(root, table).resolve().as_uri()


def storage_options() -> dict[str, str]:
    """As with pz-github, an endpoint that says `http` means it."""
    is_plain = os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://")
    return {"allow_http": "true"} if is_plain else {}


def require(*packages: str) -> None:
    """A build from a folder of Parquet files needs none of them, so they are imported late."""
    if missing := [it for it in packages if not find_spec(it)]:
        raise ImportError(f"{missing[0]} is missing. Run: pip install -r requirements-storage.txt")


def delta_table(root: str, table: str) -> "DeltaTable | None":
    require("deltalake", "pyarrow")
    from deltalake import DeltaTable
    from deltalake.exceptions import TableNotFoundError

    if "://" not in root and not Path(root, table).is_dir():
        return None
    try:
        return DeltaTable(location(root, table), storage_options=storage_options())
    except TableNotFoundError:
        return None


def add_function(
    connection: duckdb.DuckDBPyConnection, function: Callable[..., Any], returns: str
) -> None:
    """Lets the macros call a function whose arguments are texts."""
    options: dict[str, Any] = {"null_handling": "special", "side_effects": True}
    connection.create_function(
        function.__name__, function, None, duckdb.sqltype(returns), **options
    )


class Scratch:
    """Parquet files that last until dbt ends."""

    @cached_property
    def folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="pz-github-")

    def write(self, stream: Any) -> str:
        file = str(Path(self.folder.name, f"{uuid.uuid4()}.parquet"))
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            database.execute("set enable_progress_bar = false")
            rows = database.from_arrow(stream)
            # PostgreSQL puts spaces into JSON.
            columns = [duckdb.ColumnExpression(name) for name in rows.columns]
            columns = [
                duckdb.FunctionExpression("json", it).alias(name) if type == "JSON" else it
                for it, name, type in zip(columns, rows.columns, rows.types, strict=True)
            ]
            rows.select(*columns).to_parquet(file)
        return file
