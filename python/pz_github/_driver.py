"""The library's ADBC driver: where it is, and how Python's values and errors cross it."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeAlias

import adbc_driver_manager as adbc

Option: TypeAlias = str | bytes | int | float | date | PathLike[str] | Iterable[str] | None

logger = logging.getLogger("pz_github")

# Warnings only for pz's sake, which takes watermarks from full reads and shows no lower level.
_LOWER_LEVELS = {"if a watermark is taken from it": logging.DEBUG, ": note: ": logging.INFO}


class Error(Exception):
    """A wrong option, a failure, or a question about a read that did not complete."""

    __module__ = "pz_github"


def library_path() -> str:
    """The shared library, for any ADBC driver manager or host of the C ABI."""
    names = {"win32": "pz_github_plugin.dll", "darwin": "libpz_github_plugin.dylib"}
    return str(Path(__file__).with_name(names.get(sys.platform, "libpz_github_plugin.so")))


@contextmanager
def own_errors() -> Iterator[None]:
    """ADBC's exceptions cannot be unpickled, so one from a worker would hang a process pool."""
    try:
        yield
    except adbc.Error as error:
        raise Error(str(error).removeprefix(f"{error.status_code.name}: ")) from None


@cache
def description() -> Any:
    with own_errors(), adbc.AdbcDatabase(driver=library_path()) as database:
        return json.loads(database.get_option("description"))


def _option_is_of_connection() -> dict[str, bool]:
    of_read = dict.fromkeys(description()["read_options"]["properties"], False)
    return of_read | dict.fromkeys(description()["connection_options"]["properties"], True)


def require_option(name: str) -> None:
    if name not in (known := _option_is_of_connection()):
        guess = "".join(f"; did you mean '{it}'?" for it in get_close_matches(name, known, n=1))
        raise Error(f"github: there is no option {name!r}{guess}")


def _encoded(value: Option) -> bytes:
    """As bytes, since ADBC would cut a string short at a NUL."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, PathLike):
        value = fspath(value)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        value = json.dumps([str(item) for item in value])
    return str(value).encode(errors="surrogatepass")


@dataclass(frozen=True)
class Request:
    entity: str
    database_options: dict[str, bytes] = field(repr=False)
    statement_options: dict[str, bytes] = field(repr=False)

    @classmethod
    def of(cls, entity: str, options: Mapping[str, Option]) -> Self:
        request, is_of_connection = cls(entity, {}, {}), _option_is_of_connection()
        for name, value in options.items():
            # A misspelt name goes where the driver can suggest the right one.
            meant = get_close_matches(name, is_of_connection, n=1, cutoff=0.8)
            is_for_database = any(is_of_connection[known] for known in meant)
            if value is not None:
                side = request.database_options if is_for_database else request.statement_options
                side[name] = _encoded(value)
        return request

    @contextmanager
    def opened(self) -> Iterator[tuple[adbc.AdbcConnection, adbc.AdbcStatement]]:
        with (
            own_errors(),
            adbc.AdbcDatabase(driver=library_path(), **self.database_options) as database,
            adbc.AdbcConnection(database, keep_log=True, cancel_on_interrupt=True) as connection,
            adbc.AdbcStatement(connection) as statement,
        ):
            statement.set_sql_query(self.entity)
            statement.set_options(**self.statement_options)
            yield connection, statement

    def partitions(self) -> list[bytes]:
        with self.opened() as (connection, statement):
            try:
                return statement.execute_partitions()[0]
            finally:
                relay_log(connection)


def relay_log(connection: adbc.AdbcConnection) -> None:
    lines = json.loads(connection.get_option("log"))
    connection.set_options(log_taken=len(lines))
    for line in lines:
        level, message = logging.getLevelNamesMapping()[line["level"].upper()], line["message"]
        lower = (to for words, to in _LOWER_LEVELS.items() if words in message)
        logger.log(next(lower, level), message)
