"""Options as Python writes them, the log, and partitions."""

import traceback
from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pytest
import pz_github
from consumers import ISSUES, count
from fake_server import TOKEN


def test_values_work_as_python_writes_them(serve, tmp_path):
    url = serve("--generate-org", "acme=3")
    expected = count(ISSUES, url=url, start_date="2026-01-20")
    assert 0 < expected < 27
    in_paris = datetime(2026, 1, 20, 1, tzinfo=timezone(timedelta(hours=1)))
    naive, in_pandas = datetime(2026, 1, 20), pd.Timestamp("2026-01-20", tz=UTC)
    for start in [date(2026, 1, 20), in_paris, naive, in_pandas]:
        assert count(ISSUES, url=url, start_date=start) == expected

    connection = {"url": url, "token": f"{TOKEN}\n", "cache_dir": tmp_path}
    options = {"columns": ("repo", "id"), "forks": True, "timeout_seconds": 30.0, "ref": None}
    for repos in [["repo-1", "repo-3"], {"repo-1", "repo-3"}, "repo-1, repo-3"]:
        table = pa.table(pz_github.read("acme/*/issues", repos=repos, **options, **connection))
        assert table.column_names == ["repo", "id"]
        assert set(table["repo"].to_pylist()) == {"acme/repo-1", "acme/repo-3"}
    assert count(ISSUES, limit=7, **connection) == 7


@pytest.mark.parametrize(
    ("entity", "options", "message"),
    [
        (ISSUES, {"per_page": 0}, "'per_page' must be between 1 and 100"),
        (ISSUES, {"limit": -1}, "'limit' must be an integer of at least 0"),
        (ISSUES, {"tokn": TOKEN}, "did you mean 'token'"),
        (ISSUES, {"start_dat": "2026"}, "did you mean 'start_date'"),
        (ISSUES, {"token": f"{TOKEN}\0x"}, "'token'"),
        (ISSUES, {"driver": "other"}, "unknown read option 'driver'"),
        (ISSUES, {"feed": True, "prior_token": "1.damaged"}, "token"),
        ("fixture/repo/isues", {}, "did you mean 'issues'"),
        (f"SELECT * FROM '{ISSUES}'", {}, f"write only the entity, as in {ISSUES},"),
    ],
)
def test_a_wrong_one_is_refused_at_once_with_the_fix(serve, entity, options, message):
    with pytest.raises(pz_github.Error, match=f"^github: .*{message}") as raised:
        pz_github.read(entity, url=serve(), **options)
    assert TOKEN not in "".join(traceback.format_exception(raised.value))


def test_a_warning_is_logged_once(serve, warnings):
    url = serve("--generate-org", "acme=1")
    read = pz_github.read("acme/*/issues", url=url, repos=["repo-1", "100%s"])
    assert len(pa.table(read)) == read.stats["rows"]
    [line] = warnings()
    assert "100%s" in line


def test_partitions_cover_a_wildcard_and_hold_no_credential(serve):
    connection = {"url": serve("--generate-org", "acme=5"), "token": TOKEN}
    parts = pz_github.plan("acme/*/pulls", max_partitions=3, columns=["id"], **connection)
    reads = [pz_github.read_partition(part, **connection) for part in parts]
    whole = pz_github.read("acme/*/pulls", columns=["id"], **connection)
    assert len(parts) == 3
    assert pa.concat_tables(map(pa.table, reads)).sort_by("id") == pa.table(whole).sort_by("id")
    assert TOKEN not in repr([parts, reads, whole, vars(whole)])
    with pytest.raises(pz_github.Error, match="give them when planning"):
        pz_github.read_partition(parts[0], limit=1, **connection)
