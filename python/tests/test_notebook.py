"""Finding the kinds and their columns, and a read's own ways into a table."""

import pandas as pd
import pyarrow as pa
import pytest
import pz_github
from consumers import ISSUES
from fake_server import TOKEN


def test_each_kinds_schema_is_that_of_its_read():
    kinds = {kind.name: kind for kind in pz_github.kinds()}
    assert (kinds["issues"].key, kinds["issues"].cursor) == (("id",), "updated_at")
    assert len(pd.DataFrame(pz_github.kinds())) == len(kinds)
    for name in kinds:
        entity = f"acme/{name}" if name.startswith("-/") else f"acme/app/{name}"
        default = [column.name for column in pz_github.schema(name) if not column.opt_in]
        assert pz_github.read(entity, url="http://127.0.0.1:1", token=TOKEN).schema.names == default
        assert pz_github.schema(entity) == pz_github.schema(name)
    assert pz_github.schema("Pulls_Reviews") == pz_github.schema("pulls/reviews")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("workflow_runs", "actions/runs"), ("acme/app/isues", "issues"), ("-/member", "-/members")],
)
def test_an_unknown_kind_gets_a_suggestion(typed, meant):
    with pytest.raises(pz_github.Error, match=f"did you mean '{meant}'"):
        pz_github.schema(typed)


def test_batches_and_the_three_tables_have_the_same_rows(serve):
    read = pz_github.read("sample/repo/issues", url=serve(), batch_rows=2, extra_columns="all")
    table, batches = read.to_arrow(), list(read)
    assert len(batches) > 1 and pa.Table.from_batches(batches, read.schema) == table
    assert read.to_polars()["author_id"].to_list() == table["author_id"].to_pylist()
    assert table["author_id"].null_count
    assert pa.chunked_array([pa.array(read.to_pandas()["author_id"])]) == table["author_id"]


def test_iterating_a_feed_to_its_end_gives_a_token_and_leaving_early_gives_none(serve):
    url = serve()
    left, whole = (pz_github.read(ISSUES, url=url, feed=True, per_page=5) for _ in range(2))
    next(iter(left))
    with pytest.raises(pz_github.Error, match="not been read to its end"):
        _ = left.feed_token
    assert sum(map(len, whole)) == 27
    assert list(pz_github.read(ISSUES, url=url, feed=True, prior_token=whole.feed_token)) == []


@pytest.mark.parametrize("way", ["to_arrow", "to_pandas", "to_polars", "__iter__"])
def test_a_failure_is_our_error(serve, way):
    read = pz_github.read("fixture/force-404/issues", url=serve())
    with pytest.raises(pz_github.Error, match=r"^github: .*HTTP 404"):
        list(getattr(read, way)())


def test_advice_on_watermarks_is_no_warning(serve, caplog):
    caplog.set_level("DEBUG", "pz_github")
    url = serve("--generate-busy-org", "acme=1")
    pz_github.read("acme/repo-1/issues", url=url, settle_seconds=30 * 86400).to_arrow()
    assert [it.levelname for it in caplog.records if "watermark" in it.message] == ["DEBUG"]
