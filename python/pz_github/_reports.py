"""What `sync`, `status` and `verify` answer: the program's JSON, with types."""

from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from types import UnionType
from typing import Any, Literal, TypeAlias, TypeVar, get_args, get_origin

State: TypeAlias = Literal["up_to_date", "incomplete", "behind", "failed"]
T = TypeVar("T")


@dataclass(frozen=True)
class Requests:
    """What was spent: requests that count against a budget, others, and GraphQL's points."""

    charged: int
    free: int
    points: int


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with one kind. Following its remedy loses no data."""

    problem: str
    kind: str
    repo: str
    repo_id: int | None
    message: str
    remedy: str | None


@dataclass(frozen=True)
class KindReport:
    """What a sync did for one kind. Rows were `deleted` on GitHub, and `removed` from the table."""

    kind: str
    state: State
    rows_read: int
    added: int
    changed: int
    deleted: int
    removed: int
    requests: Requests


@dataclass(frozen=True)
class SyncReport:
    """What a sync did. Its state is that of the kind that fared worst."""

    state: State
    kinds: list[KindReport]
    requests: Requests
    problems: list[Problem]


@dataclass(frozen=True)
class KindStatus:
    """One kind of a copy. It is caught up to GitHub's time `synced_at`."""

    kind: str
    state: State
    repositories: int
    rows: int
    deleted: int
    synced_at: datetime | None
    evidence: Literal["read", "counted", "hinted"] | None


@dataclass(frozen=True)
class Status:
    """What a copy holds, how fresh and how well checked that is, and what is wrong."""

    state: State
    targets: list[str]
    kinds: list[KindStatus]
    dropped_kinds: list[str]
    problems: list[Problem]


@dataclass(frozen=True)
class Rows:
    """Rows that differ in one way. A deep comparison gives the keys of up to 100."""

    count: int
    keys: list[dict[str, Any]]


@dataclass(frozen=True)
class Difference:
    """How one repository's rows of one kind differ, or why they could not be compared."""

    kind: str
    repo: str
    repo_id: int | None
    missing: Rows
    extra: Rows
    changed: Rows
    error: str | None


@dataclass(frozen=True)
class KindVerification:
    """What was compared of one kind."""

    kind: str
    repositories: int
    rows: int


@dataclass(frozen=True)
class Verification:
    """How a copy differs from GitHub, and the command that mends it."""

    equal: bool
    kinds: list[KindVerification]
    differences: list[Difference]
    remedy: str | None
    requests: Requests


def parse(report: type[T], value: Any) -> T:
    parsed: T = _typed(report, value)
    return parsed


def _typed(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    if get_origin(hint) is UnionType:
        return _typed(get_args(hint)[0], value)
    if get_origin(hint) is list:
        return [_typed(get_args(hint)[0], item) for item in value]
    if isinstance(hint, type) and is_dataclass(hint):
        return hint(**{it.name: _typed(it.type, value[it.name]) for it in fields(hint)})
    return datetime.fromisoformat(value) if hint is datetime else value
