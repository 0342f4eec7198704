"""What can be read, as the library describes it."""

from dataclasses import dataclass
from typing import Any

from pz_github._driver import Error, Request, description
from pz_github._read import Read


@dataclass(frozen=True)
class Kind:
    """One kind of row. The name starts with `-/` if the rows belong to an owner."""

    name: str
    summary: str
    key: tuple[str, ...]
    cursor: str | None
    permission: str


@dataclass(frozen=True)
class Column:
    """One column of a kind. A read has an opt-in one only with `extra_columns` or `columns`."""

    name: str
    type: str
    opt_in: bool
    note: str | None


def kinds() -> list[Kind]:
    """Every kind that can be read."""
    return [
        Kind(it["name"], it["summary"], tuple(it["key"]), it["cursor"], it["permission"])
        for it in description()["kinds"]
    ]


def schema(kind: str, /) -> list[Column]:
    """Every column of a kind such as `pulls/reviews`, or of an entity, the opt-in ones too."""
    columns = described(kind)["columns"]
    return [Column(it["name"], it["type"], it["opt_in"], it["note"]) for it in columns]


def described(typed: str) -> Any:
    """The kind with this name or table name, or that of this entity."""
    whole = typed.strip().lower()
    _, repository, rest = [*whole.split("/", 2), "", ""][:3]
    for name in whole, f"-/{rest}" if repository == "-" else rest:
        for kind in description()["kinds"]:
            if name in (kind["name"], kind["table"]):
                return kind
    # The library words the refusal, and suggests a name.
    Read(Request.of(whole if rest else f"owner/repo/{whole}", {}))
    raise Error(f"github: there is no kind {typed!r}; pz_github.kinds() lists them")
