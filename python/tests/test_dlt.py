"""The source under real dlt, into DuckDB and PostgreSQL."""

import json
import subprocess
from itertools import count
from urllib.request import Request, urlopen

import dlt
import pyarrow as pa
import pytest
import pz_github
from dlt.pipeline.exceptions import PipelineStepFailed
from fake_server import TOKEN
from postgres_server import running_postgres
from pz_github import _merge
from pz_github._catalog import described
from pz_github.dlt import github_source

CHILDREN = {"pulls/reviews": "id", "pulls/conversation": "id", "pulls/commits": "sha"}
KINDS = ["issues", "pulls", *CHILDREN, "branches", "-/repos"]


@pytest.fixture(autouse=True)
def dlt_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("RUNTIME__DLTHUB_TELEMETRY", "false")
    monkeypatch.setenv("DLT_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("SOURCES__GITHUB__ACCESS_TOKEN", TOKEN)


@pytest.fixture
def warehouse(request, tmp_path, stack):
    if getattr(request, "param", None) == "postgres":
        return Warehouse(
            dlt.destinations.postgres(stack.enter_context(running_postgres())), tmp_path
        )
    return Warehouse(dlt.destinations.duckdb(str(tmp_path / "warehouse.duckdb")), tmp_path)


class Warehouse:
    def __init__(self, destination, home):
        self.destination, self.folders = destination, (str(home / f"run-{n}") for n in count())

    def load(self, source):
        """From an empty working folder. Gives the number of rows that came for each table."""
        self.pipeline = dlt.pipeline("gh", next(self.folders), destination=self.destination)
        self.pipeline.run(source)
        counts = self.pipeline.last_trace.last_normalize_info.row_counts
        return {table: rows for table, rows in counts.items() if not table.startswith("_dlt")}

    def as_stored(self, value):
        # dlt does that when it loads PostgreSQL through CSV.
        if value == "" and self.destination.destination_name == "postgres":
            return None
        return value.replace("\0", "\ufffd") if isinstance(value, str) else value

    def select(self, table, *columns):
        with self.pipeline.sql_client() as client:
            names = ", ".join(f'"{name}"' for name in columns)
            rows = client.execute_sql(f"select {names} from {table}")
        return sorted(map(tuple, rows), key=repr)


def listed(url, path):
    """What the server has, by plain REST."""
    for page in count(1):
        address = f"{url}/{path}?state=all&per_page=100&page={page}"
        with urlopen(Request(address, headers={"Authorization": f"Bearer {TOKEN}"})) as answer:
            items = json.load(answer)
        yield from items
        if len(items) < 100:
            return


def truth(url):
    rows = {kind: set() for kind in KINDS if kind != "branches"}
    for repo in listed(url, "orgs/acme/repos"):
        rows["-/repos"].add((repo["id"], repo["full_name"]))
        path = f"repos/{repo['full_name']}"
        for item in [] if repo["fork"] else listed(url, f"{path}/issues"):
            number, is_pull = item["number"], "pull_request" in item
            rows["pulls" if is_pull else "issues"].add((repo["id"], number, item["title"]))
            paths = ["pulls/{}/reviews", "issues/{}/comments", "pulls/{}/commits"] * is_pull
            for (kind, key), below in zip(CHILDREN.items(), paths, strict=False):
                children = listed(url, f"{path}/{below.format(number)}")
                rows[kind] |= {(repo["id"], number, child[key]) for child in children}
    return {kind: sorted(found, key=repr) for kind, found in rows.items()}


def stored(warehouse):
    columns = dict.fromkeys(["issues", "pulls"], ("repo_id", "number", "title"))
    columns |= {kind: ("repo_id", "pull_number", key) for kind, key in CHILDREN.items()}
    columns["-/repos"] = ("id", "full_name")
    return {kind: warehouse.select(described(kind)["table"], *it) for kind, it in columns.items()}


def parents(rows):
    return {row[:2] for row in rows}


@pytest.mark.parametrize("warehouse", ["duckdb", "postgres"], indirect=True)
def test_changing_days_equal_the_server(warehouse, start_server, tmp_path, monkeypatch, caplog):
    # So that a parent's children are split between tables.
    monkeypatch.setattr(_merge, "TABLE_BYTES", 5000)
    server, url = start_server("--lifelike", tmp_path / "git", "--weeks", "2", "--play-days")
    days, loads = [], []
    for _ in range(5):
        loads.append(warehouse.load(github_source("acme/*", KINDS, url=url, batch_rows=7)))
        days.append(truth(url))
        assert stored(warehouse) == days[-1]
        print(file=server.stdin, flush=True)
        server.stdout.readline()

    assert set(days[0]["pulls/conversation"]) - set(days[1]["pulls/conversation"])
    assert set(days[1]["pulls/commits"]) - set(days[2]["pulls/commits"])
    assert parents(days[1]["pulls/reviews"]) - parents(days[2]["pulls/reviews"])
    assert [it.getMessage() for it in caplog.records if it.levelname == "WARNING"] == []
    assert loads[0]["pulls"] == len(days[0]["pulls"])
    assert loads[3].get("pulls", 0) == loads[3].get("pulls_reviews", 0) == 0


# The stricter of the two.
@pytest.mark.parametrize("warehouse", ["postgres"], indirect=True)
def test_every_kind_of_the_api_loads_with_all_its_values(warehouse, serve):
    url = serve()
    kinds = [it.name for it in pz_github.kinds() if described(it.name)["source"] != "git"]
    warehouse.load(github_source("sample/repo", kinds, url=url))
    for kind in kinds:
        entity = f"sample/{kind}" if kind.startswith("-/") else f"sample/repo/{kind}"
        rows = pz_github.read(entity, url=url, token=TOKEN, extra_columns="all").to_arrow()
        table = described(kind)["table"].replace("-", "_")
        expected = [list(map(warehouse.as_stored, row.values())) for row in rows.to_pylist()]
        found = list(map(list, warehouse.select(table, *rows.column_names)))
        assert len(found) == len(expected), kind
        assert [row for row in found if row not in expected] == [], kind


def test_a_kind_without_a_cursor_is_replaced_in_each_repository_that_is_read(warehouse, serve):
    url = serve("--generate-busy-org", "acme=2")
    warehouse.load(github_source("acme/*", "labels", url=url))
    before = warehouse.select("labels", "repo", "name")
    assert {repo for repo, _ in before} == {"acme/repo-1", "acme/repo-2"}

    # The same repositories, without labels.
    url = serve("--generate-org", "acme=2")
    warehouse.load(github_source("acme/repo-1", "labels", url=url))
    assert warehouse.select("labels", "repo", "name") == [it for it in before if "-2" in it[0]]


def test_only_a_parent_that_came_whole_loses_children(warehouse, warnings):
    kind = described("pulls/reviews")

    def load(children, whole=(), partial=()):
        schema = pa.schema(dict.fromkeys(["repo_id", "pull_number", "id"], pa.int64()))
        values = [{"repo_id": 7, "pull_number": it // 10, "id": it} for it in children]
        rows = pa.RecordBatch.from_pylist([*values, {"repo_id": 7, "pull_number": 9}], schema)
        state = {
            "completed_parents": [[7, it] for it in whole],
            "incomplete_parents": [{"key": [7, it]} for it in partial],
        }
        merge = _merge.Merge(kind, "acme/app", rows.schema, is_first_load=False)
        tables = [*merge.add(rows, lambda: state), merge.finish(state)]
        source = github_source("acme/app", "pulls/reviews", url="http://127.0.0.1:1")
        source.pulls_reviews._pipe.replace_gen(tables)
        warehouse.load(source)
        return [it for (it,) in warehouse.select("pulls_reviews", "id")]

    assert load([10, 11, 20, 21, 30], whole=[1, 2, 3]) == [10, 11, 20, 21, 30]
    assert load([10, 22], whole=[1], partial=[2, 3]) == [10, 20, 21, 22, 30]
    assert load([23], partial=[2]) == [10, 20, 21, 22, 23, 30]
    assert load([], whole=[3]) == [10, 20, 21, 22, 23]
    assert set(warnings()) == {"github: acme/app: left out 1 rows without 'id'"}


def test_a_run_that_stops_early_says_so_and_the_next_go_on(warehouse, serve, warnings):
    url = serve()
    source = {"targets": "fixture/repo", "kinds": "issues,labels", "url": url, "per_page": 5}
    assert 0 < warehouse.load(github_source(**source, max_requests=3))["issues"] < 27
    assert warnings() == ["github: fixture/repo/issues is behind; the next run goes on from there"]
    assert warehouse.load(github_source(**source))["issues"] < 27
    assert len(warehouse.select("issues", "id")) == 27


def test_a_failure_moves_no_position(warehouse, serve):
    url = serve()
    with pytest.raises(PipelineStepFailed, match="force-422/issues: Validation Failed"):
        warehouse.load(github_source(["fixture/repo", "fixture/force-422"], "issues", url=url))
    warehouse.pipeline.run(github_source("fixture/repo", "issues", url=url))
    assert len(warehouse.select("issues", "id")) == 27


def test_what_is_switched_off_does_not_fail_the_load(warehouse, serve):
    url = serve("--awkward")
    with pytest.raises(pz_github.Error):
        pz_github.read("awkward/mirror/pulls", url=url, token=TOKEN).to_arrow()
    assert warehouse.load(github_source("awkward/mirror", "issues,pulls", url=url)) == {"issues": 1}


def test_the_default_kinds_are_those_of_sync(serve, cli, tmp_path):
    url = serve("--generate-org", "acme=1")
    for target in ["acme/repo-1", "acme/*"]:
        lake, environment = tmp_path / str(len(target)), {"GH_ENTERPRISE_TOKEN": TOKEN}
        subprocess.run(
            [cli, "sync", target, "--to", lake, "--url", url], env=environment, check=True
        )
        folders = {it.name for it in lake.glob("[a-z]*") if it.is_dir()}
        assert set(github_source(target, url=url).resources) == folders


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": "acme"}, "write owner/repo"),
        ({"targets": "acme/-", "kinds": "issues"}, "name a target that has these kinds"),
        ({"kinds": "workflow_runs"}, "did you mean 'actions/runs'"),
        ({"start_dat": "2026"}, "did you mean 'start_date'"),
        ({"columns": "id"}, "sets 'columns' itself"),
        ({"kinds": "issues", "ref": "main"}, "'ref' applies to none"),
    ],
)
def test_a_mistake_is_refused_before_any_request(arguments, message):
    with pytest.raises(pz_github.Error, match=message):
        github_source(**{"targets": "acme/app", "url": "http://127.0.0.1:1", **arguments})
