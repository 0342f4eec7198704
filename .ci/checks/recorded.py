"""Responses recorded from GitHub, read through the shim, give the rows that Python finds in them.

The stand-in for pz, `pzhost`, must be on PYTHONPATH.
"""

import argparse
import json
import sys
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from expected_columns import DEFAULT, OPT_IN, RAW, Column, Item, of_repository, of_run, text
from fake_server import TOKEN, serving
from pzhost import Host

RECORDINGS = {
    "issues": ["issues", "issues.typed"],
    "pulls": ["pulls", "pulls.2014", "pull.null-head-repo"],
    "issues/comments": ["issues-comments", "issue-comments.2025"],
    "commits": ["commits", "commits.2026", "pull-commits.empty-author"],
    "releases": ["releases", "release.2025"],
    "actions/runs": [
        "actions-runs",
        "actions-workflow-runs.startup-failure",
        "actions-run.rerun",
    ],
    "actions/jobs": ["actions-run-jobs"],
    "issues/events": ["issues-events"],
}
# The others name their repository only when they are asked to.
WITH_REPOSITORY = ("actions/jobs", "issues/events")
ARROW_TYPES = {"text": "string", "json": "string", "time": "timestamp[us, tz=+00:00]"}
# One page, and then pages small enough to put edges between the rows.
PAGE_SIZES = (100, 4)


def items_of(file: Path, kind: str) -> list[Item]:
    body = json.loads(file.read_bytes())
    items = body if isinstance(body, list) else body.get("workflow_runs", body.get("jobs", [body]))
    return [item for item in items if kind != "issues" or item.get("pull_request") is None]


def differences(
    table: Any, items: list[Item], ordered: list[Column], anywhere: list[Column]
) -> Iterator[str]:
    """How a table differs from `items`, which the first of the `ordered` columns identifies."""
    columns, key = ordered + anywhere, ordered[0]
    expected = {column.name: ARROW_TYPES.get(column.type, column.type) for column in columns}
    actual = {field.name: str(field.type) for field in table.schema}
    if actual != expected:
        yield f"these columns or types differ: {sorted(actual.items() ^ expected.items())}"
        return
    names = [column.name for column in ordered]
    if [name for name in table.column_names if name in names] != names:
        yield f"the columns are out of order: {table.column_names}"

    rows = sorted(table.to_pylist(), key=lambda row: row[key.name])
    items = sorted(items, key=key.value)
    if not items or [row[key.name] for row in rows] != [key.value(item) for item in items]:
        yield f"the keys of {len(rows)} rows are not those of the {len(items)} items"
        return
    for row, item in zip(rows, items, strict=True):
        for column in columns:
            value, wanted = row[column.name], column.value(item)
            # The text `null` stays as it is, since an unknown value must be Arrow's null.
            if column.type == "json" and value not in (None, "null"):
                value = json.loads(value)
            if value != wanted:
                yield f"{row[key.name]}: {column.name} is {value!r:.200}, not {wanted!r:.200}"


def get(url: str) -> Any:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)


def check(host: Host, url: str, kind: str, name: str, items: list[Item]) -> Iterator[str]:
    repository = of_repository(get(f"{url}/repos/recorded/{name}"))
    # These have no fixed place among the others.
    always = repository if kind in WITH_REPOSITORY else []
    if kind == "actions/jobs":
        always += of_run(get(f"{url}/repos/recorded/{name}/actions/runs")["workflow_runs"][0])
    selections: list[tuple[dict[str, str], list[Column], list[Column]]] = [
        ({}, [], always),
        ({"extra_columns": "all"}, OPT_IN[kind], always or [*repository, text("node_id")]),
        ({"extra_columns": "raw"}, [RAW], always),
    ]
    for selection, extra, anywhere in selections:
        for per_page in PAGE_SIZES:
            options = {"per_page": per_page, **selection}
            table = host.read({"dataset": f"recorded/{name}/{kind}", **options}).table
            for difference in differences(table, items, DEFAULT[kind] + extra, anywhere):
                yield f"{options}: {difference}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fake_server", type=Path)
    parser.add_argument("shim", type=Path)
    parser.add_argument("recordings", type=Path, help="the folder of recorded response bodies")
    arguments = parser.parse_args()

    failed = False
    with (
        serving(arguments.fake_server, "--replay", arguments.recordings) as url,
        Host(arguments.shim, {"url": url, "token": TOKEN}) as host,
    ):
        for kind, names in RECORDINGS.items():
            for name in names:
                items = items_of(arguments.recordings / f"{name}.json", kind)
                found = list(check(host, url, kind, name, items))
                print(f"{'FAIL' if found else 'ok'}: {name}.json as {kind} ({len(items)})")
                for difference in found:
                    print(f"  {difference}")
                failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
