"""The installed `pz_github` under pyarrow, Polars, pandas and DuckDB."""

from functools import partial

import duckdb
import pyarrow as pa
import pytest
import pz_github
from consumers import CONSUMERS, ISSUES, SMALL_BUDGET, consume


def test_each_gets_all_rows_each_time(serve):
    issues = pz_github.read(ISSUES, url=serve(), per_page=5)
    expected = sorted(consume("pyarrow", issues))
    assert (len(set(expected)), expected[0]) == (27, 1000)
    for consumer in CONSUMERS:
        assert sorted(consume(consumer, issues)) == expected, consumer
    joined = duckdb.execute("select count(*) from issues a join issues b using (id)")
    assert joined.fetchall() == [(27,)]


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_each_raises_our_message_when_a_read_fails_midway(serve, consumer):
    url = serve(*SMALL_BUDGET)
    issues = pz_github.read(ISSUES, url=url, per_page=5, max_wait_seconds=0, feed=True)
    with pytest.raises(Exception, match=f"github: reading {ISSUES}.*rate limit"):
        consume(consumer, issues)
    with pytest.raises(pz_github.Error, match="not been read to its end"):
        _ = issues.feed_token


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_each_takes_a_feed_and_leaves_its_token(serve, consumer):
    read = partial(pz_github.read, ISSUES, url=serve(), feed=True, per_page=5)
    first = read(max_requests=3)
    ids = consume(consumer, first)
    assert (first.caught_up, first.stats["rows"]) == (False, len(ids))
    rest = read(prior_token=first.feed_token)
    later_ids = consume(consumer, rest)
    assert rest.caught_up
    assert max(len(ids), len(later_ids)) < 27
    assert len({*ids, *later_ids}) == 27


def test_a_feed_that_was_read_twice_gives_no_token(serve):
    feed = pz_github.read(ISSUES, url=serve(), feed=True)
    assert pa.table(feed) == pa.table(feed)
    with pytest.raises(pz_github.Error, match="more than once"):
        _ = feed.feed_token


@pytest.mark.parametrize(("status", "error"), [(404, pa.ArrowInvalid), (429, OSError)])
def test_a_failure_repeats_and_its_class_says_whether_to_try_again(serve, status, error):
    read = pz_github.read(f"fixture/force-{status}/issues", url=serve(), max_wait_seconds=0)
    batches = pa.RecordBatchReader.from_stream(read)
    for _ in range(2):
        with pytest.raises(error, match=f"HTTP {status}"):
            batches.read_next_batch()
