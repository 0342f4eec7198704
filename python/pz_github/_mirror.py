"""`sync`, `status` and `verify`: from Python's values to the program's arguments."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from os import PathLike
from typing import Literal, TypeAlias, TypeVar
from urllib.parse import unquote

from pz_github._driver import Error, Option, require_option
from pz_github._program import run
from pz_github._reports import Status, SyncReport, Verification, parse

Names: TypeAlias = str | Iterable[str]
# Seconds, or text such as "5h".
Duration: TypeAlias = timedelta | float | str
T = TypeVar("T")

_TOKENS = ("GH_TOKEN", "GH_ENTERPRISE_TOKEN")
_APP_ID, _PRIVATE_KEY = "PZ_GITHUB_APP_ID", "PZ_GITHUB_PRIVATE_KEY"


def sync(
    targets: Names = (),
    *,
    to: str | PathLike[str],
    kinds: Names | None = None,
    add_kinds: Names | None = None,
    drop_kinds: Names | None = None,
    since: date | str | None = None,
    deleted: Literal["keep", "remove"] | None = None,
    reread: Names | None = None,
    synced_at: bool | None = None,
    allow_mass_delete: bool = False,
    full: bool = False,
    max_time: Duration | None = None,
    format: Literal["parquet", "delta"] | None = None,
    schema: str | None = None,
    **options: Option,
) -> SyncReport:
    """Brings a copy up to date, as `pz-github sync` does. What is left out is as last time.

    A copy that is still behind is a result, and a failure is an `Error`. The options are those of
    `read`. Without `token` or `private_key`, the credential comes from the environment.
    """
    address, variables = _address(to)
    arguments = _flags(
        to=address,
        kinds=kinds,
        add_kinds=add_kinds,
        drop_kinds=drop_kinds,
        since=since,
        deleted=deleted,
        reread=reread,
        synced_at=synced_at,
        max_time=_duration(max_time),
        format=format,
        schema=schema,
    )
    arguments += _switches(allow_mass_delete=allow_mass_delete, full=full)
    arguments += ["--", *([targets] if isinstance(targets, str) else targets)]
    return _call(SyncReport, "sync", arguments, options, variables)


def status(
    destination: str | PathLike[str],
    /,
    *,
    max_age: Duration | None = None,
    schema: str | None = None,
) -> Status:
    """What a copy holds, and what is wrong with it. It makes no request and takes no lock."""
    address, variables = _address(destination)
    arguments = [*_flags(max_age=_duration(max_age), schema=schema), "--", address]
    return _call(Status, "status", arguments, {}, variables)


def verify(
    destination: str | PathLike[str],
    /,
    *,
    kinds: Names | None = None,
    deep: bool = False,
    schema: str | None = None,
    **options: Option,
) -> Verification:
    """Compares a copy with GitHub by counts, or if `deep` row by row. It changes nothing."""
    address, variables = _address(destination)
    arguments = [*_flags(kinds=kinds, schema=schema), *_switches(deep=deep), "--", address]
    return _call(Verification, "verify", arguments, options, variables)


def _call(
    report: type[T],
    command: str,
    arguments: list[str],
    options: Mapping[str, Option],
    variables: Mapping[str, str],
) -> T:
    """Other users of a machine can see a command line, so secrets go in the environment."""
    texts = {name: _text(value) for name, value in options.items() if value is not None}
    token, key = texts.pop("token", None), texts.pop("private_key", None)
    environment = {**os.environ, **variables}
    for name, secret in ("token", token), ("private_key", key):
        if secret is not None and (not secret.strip() or "\0" in secret):
            raise Error(f"github: '{name}' must not be empty, or hold a NUL")
    if token and (key or texts.get("app_id")):
        raise Error("github: a token and an App are two ways to sign in; keep one")
    if token:
        environment |= dict.fromkeys(_TOKENS, token) | {_APP_ID: "", _PRIVATE_KEY: ""}
        # What the copy remembers would come before the environment.
        texts = dict.fromkeys(("app_id", "installation_id", "private_key_file"), "") | texts
    if key:
        texts = {"private_key_file": ""} | texts
        environment[_PRIVATE_KEY] = key
    for name in texts:
        # A misspelt secret must not reach the command line either.
        require_option(name.rpartition(":")[2])
    sets = [f"--set={name}={text}" for name, text in texts.items()]
    return parse(report, run([command, "--json", *sets, *arguments], environment))


def _address(destination: str | PathLike[str]) -> tuple[str, dict[str, str]]:
    """The address without its password, and the variable that has that."""
    address = os.fspath(destination)
    if not re.match(r"(?i)postgres(ql)?://", address):
        return address, {}
    variables = {}
    # As in libpq, a parameter wins over the password before the host.
    for place in r"^[^:]*://[^:/@]*(:([^/]*))@", r"[?&](password=([^&]*)&?)":
        if found := re.search(place, address):
            variables["PGPASSWORD"] = unquote(found[2])
            address = (address[: found.start(1)] + address[found.end(1) :]).rstrip("?&")
    return address, variables


def _flags(**values: Option) -> list[str]:
    given = {name: _text(value) for name, value in values.items() if value is not None}
    return [f"--{name.replace('_', '-')}={text}" for name, text in given.items()]


def _switches(**values: bool) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name, is_on in values.items() if is_on]


def _duration(value: Duration | None) -> str | None:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return f"{round(seconds * 1000)}ms" if isinstance(seconds, int | float) else seconds


def _text(value: Option) -> str:
    if isinstance(value, bytes | PathLike):
        return os.fsdecode(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
