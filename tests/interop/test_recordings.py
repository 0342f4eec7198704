"""Responses recorded from GitHub, read through the shim, give the rows that Python finds there."""

import json
import urllib.request

import pytest
from expected_columns import DEFAULT, OPT_IN, RAW, of_repository, of_run, text
from fake_server import TOKEN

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


def items_of(file, kind):
    body = json.loads(file.read_bytes())
    items = body if isinstance(body, list) else body.get("workflow_runs", body.get("jobs", [body]))
    return [item for item in items if kind != "issues" or item.get("pull_request") is None]


def assert_holds(table, items, ordered, anywhere):
    """The first of the `ordered` columns identifies the items."""
    columns, key = ordered + anywhere, ordered[0]
    types = {column.name: ARROW_TYPES.get(column.type, column.type) for column in columns}
    assert {field.name: str(field.type) for field in table.schema} == types
    names = [column.name for column in ordered]
    assert [name for name in table.column_names if name in names] == names

    rows = sorted(table.to_pylist(), key=lambda row: row[key.name])
    for row, item in zip(rows, sorted(items, key=key.value), strict=True):
        for column in columns:
            value = row[column.name]
            # The text `null` stays as it is, since an unknown value must be Arrow's null.
            if column.type == "json" and value not in (None, "null"):
                value = json.loads(value)
            assert value == column.value(item), f"{column.name} of {row[key.name]}"


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind, names in RECORDINGS.items() for name in names]
)
def test_each_column_has_the_recorded_value(pzhost, shared, shim, serve, kind, name):
    recordings = shared / "data/recorded"
    items, url = items_of(recordings / f"{name}.json", kind), serve("--replay", recordings)
    assert items
    repository = of_repository(get(f"{url}/repos/recorded/{name}"))
    # These have no fixed place among the others.
    always = repository if kind in WITH_REPOSITORY else []
    if kind == "actions/jobs":
        always += of_run(get(f"{url}/repos/recorded/{name}/actions/runs")["workflow_runs"][0])
    selections = [
        ({}, [], always),
        ({"extra_columns": "all"}, OPT_IN[kind], always or [*repository, text("node_id")]),
        ({"extra_columns": "raw"}, [RAW], always),
    ]
    with pzhost.Host(shim, {"url": url, "token": TOKEN}) as host:
        for selection, extra, anywhere in selections:
            for per_page in PAGE_SIZES:
                read = {"dataset": f"recorded/{name}/{kind}", "per_page": per_page, **selection}
                assert_holds(host.read(read).table, items, DEFAULT[kind] + extra, anywhere)
