"""A source for dlt. It needs the extra: `pip install 'pz-github[dlt]'`.

pipeline.run(github_source("acme/*", kinds=["pulls", "pulls/reviews"]))
"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import Any

import dlt
from dlt.common.schema.typing import TMergeDispositionDict
from dlt.common.typing import TSecretStrValue
from dlt.extract import DltResource

import pz_github
from pz_github._catalog import described
from pz_github._driver import Error, Option, description, logger
from pz_github._merge import DELETED, SCOPE, Merge

__all__ = ["github_source"]

# The tables' promises rest on these.
_RESERVED = {"columns", "cursor", "entity", "feed", "limit", "prior_token", "skip_unreadable"}
_MERGE: TMergeDispositionDict = {"disposition": "merge", "strategy": "delete-insert"}


@dlt.source(name="github", section="github")
def github_source(
    targets: Any = dlt.config.value,
    kinds: Any = None,
    access_token: TSecretStrValue | None = None,
    app_id: str | None = None,
    private_key: TSecretStrValue | None = None,
    **options: Option,
) -> list[DltResource]:
    """A resource for each kind, which merges by key and reads only what has changed.

    Args:
        targets: `owner/repo` or `owner/*`, or a list of them.
        kinds: By default those of `pz-github sync`.
        access_token: A token. Like the next two, it can come from dlt's `sources.github`.
        app_id: The id of a GitHub App, to sign in as that.
        private_key: The App's key, as PEM text.
        options: Those of `pz_github.read`. Each goes to the kinds and targets that take it.
    """
    if reserved := _RESERVED.intersection(options):
        raise Error(f"github: the dlt source sets '{min(reserved)}' itself; leave it out")
    options = {"token": access_token, "app_id": app_id, "private_key": private_key, **options}
    targets, named = _names(targets), [described(name) for name in _names(kinds)]
    resources, unused = [], set(options)
    for kind in description()["kinds"]:
        if kind in named or (kind["is_default"] and not named):
            reads = _reads(kind, targets, options, is_named=bool(named))
            resources += [_resource(kind, reads)] if reads else []
            unused.difference_update(*reads.values())
    if not resources:
        raise Error("github: name a target that has these kinds, such as 'owner/repo' or 'owner/*'")
    if unused:
        raise Error(f"github: '{min(unused)}' applies to none of these kinds and targets")
    return resources


def _names(given: str | Iterable[str] | None) -> list[str]:
    names = given.split(",") if isinstance(given, str) else given or []
    return [name.strip().lower() for name in names]


def _reads(
    kind: Any, targets: list[str], options: Mapping[str, Option], *, is_named: bool
) -> dict[str, dict[str, Option]]:
    """The options of each entity that the targets have of a kind, checked."""
    reads = {}
    for target in targets:
        if target.count("/") != 1:
            raise Error(f"github: {target!r} is not a target; write owner/repo, or owner/* for all")
        owner, repository = target.split("/")
        is_of_owner = kind["name"].startswith("-/")
        # By default, one repository is no reason to list thousands of its owner's.
        if not (is_named or repository in "*-" if is_of_owner else repository != "-"):
            continue
        unfit = description()["read_options"]["properties"].keys() - kind["options"]
        if repository != "*":
            unfit.update(description()["wildcard_options"])
        own = {name: value for name, value in options.items() if name not in unfit}
        extra = ["all", *_names(own.get("extra_columns"))]  # type: ignore[arg-type]
        own |= {"extra_columns": extra, "feed": bool(kind["cursor"]), "skip_unreadable": True}
        entity = f"{owner if is_of_owner else target}/{kind['name']}"
        pz_github.read(entity, **own)
        reads[entity] = own
    return reads


def _resource(kind: Any, reads: Mapping[str, Mapping[str, Option]]) -> DltResource:
    def rows() -> Iterator[Any]:
        # dlt stores its state with the rows, and drops it if any resource fails.
        tokens = dlt.current.resource_state().setdefault("tokens", {})
        is_first_load = not tokens
        for entity, options in reads.items():
            with pz_github.read(entity, prior_token=tokens.get(entity), **options) as read:
                merge = Merge(kind, entity, read.schema, is_first_load=is_first_load)
                tokens[entity] = yield from _drain(read, merge, entity, tokens.get(entity))

    columns: Any = {
        SCOPE: {"data_type": "text", "merge_key": True, "nullable": True},
        DELETED: {"data_type": "bool", "hard_delete": True, "nullable": True},
    }
    return dlt.resource(
        rows,
        name=kind["table"].replace("-", "_"),
        write_disposition=_MERGE,
        primary_key=Merge.key_of(kind),
        columns=columns if Merge.replaces(kind) else {},
    )


def _drain(
    read: pz_github.Read, merge: Merge, entity: str, token: str | None
) -> Generator[Any, None, str | None]:
    """Gives the rows, and returns the next run's token."""
    try:
        for batch in read:
            yield from merge.add(batch, read._state)
    except Error as error:
        parts = (read._state() or {}).get("parts", [])
        if [part["outcome"] for part in parts] != ["switched_off"]:
            raise
        logger.info("%s; skipping it", error)
        return token
    state = read._state()
    yield merge.finish(state)
    if not state["caught_up"]:
        logger.warning("github: %s is behind; the next run goes on from there", entity)
    next_token: str | None = state["token"]
    return next_token
