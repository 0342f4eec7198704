"""pyarrow, an independent Arrow, imports what the shared library exports."""

from datetime import UTC, datetime

import pyarrow as pa
import pytest
from c_table import Plugin, PluginError

NOT_FOUND = 7


@pytest.fixture
def plugin(library):
    return Plugin(library)


def test_batches_hold_the_fixtures_values_after_close(plugin, serve):
    spec = {"name": "fixture/repo/issues", "batch_rows": 10}
    issues = plugin.read_batches({"url": serve()}, spec)
    assert issues.num_rows == 27
    assert len(issues.to_batches()) >= 3
    columns = ["id", "title", "labels", "updated_at", "closed_at"]
    assert issues.sort_by("id").select(columns).to_pylist()[1] == {
        "id": 1001,
        "title": "issue 1",
        "labels": '["bug","area-1"]',
        "updated_at": datetime(2026, 1, 2, tzinfo=UTC),
        "closed_at": None,
    }


@pytest.mark.parametrize(
    "kind", ["issues", "pulls", "issues/comments", "commits", "releases", "actions/runs"]
)
def test_a_stream_equals_the_batches_and_both_are_valid(plugin, serve, kind):
    options = {"url": serve()}
    spec = {"name": f"fixture/repo/{kind}", "options": {"per_page": 7, "extra_columns": "all"}}
    batches = plugin.read_batches(options, spec)
    batches.validate(full=True)
    assert batches.num_rows == (27 if kind == "issues" else 30)
    assert plugin.read_stream(options, spec).equals(batches)


def test_a_failed_read_is_an_exception(plugin, serve):
    options, spec = {"url": serve()}, {"name": "fixture/force-404/issues"}
    with pytest.raises(PluginError, match="HTTP 404") as raised:
        plugin.read_batches(options, spec)
    assert raised.value.code == NOT_FOUND
    with pytest.raises(pa.ArrowInvalid, match="HTTP 404"):
        plugin.read_stream(options, spec)
