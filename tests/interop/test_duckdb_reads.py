"""DuckDB reads what `pz-github` writes, and finds what the server's REST API lists."""

import json
import re
import subprocess
from datetime import datetime
from urllib.request import Request, urlopen

import duckdb
import pyarrow as pa
import pytest
from fake_server import TOKEN

# More than a data file's range of numbers.
GENERATED_ROWS = 700
REPOSITORIES = ["fixture/repo", "acme/big"]
# A kind's folder, its list, and a text that tells its rows apart.
SYNCED = [
    ("issues", "issues?state=all&", "title"),
    ("pulls", "pulls?state=all&", "title"),
    ("issues_comments", "issues/comments?", "body"),
    ("releases", "releases?", "tag_name"),
]


@pytest.fixture
def url(serve):
    return serve("--generate", f"acme/big={GENERATED_ROWS}")


@pytest.fixture
def pz_github(cli, url):
    return lambda *arguments: subprocess.run(
        [cli, *arguments, "--url", url], env={"GH_ENTERPRISE_TOKEN": TOKEN}, check=True
    )


@pytest.fixture
def database(stack):
    return stack.enter_context(duckdb.connect(config={"autoinstall_known_extensions": False}))


def listed(url, repository, path):
    page = f"{url}/repos/{repository}/{path}per_page=100"
    while page:
        with urlopen(Request(page, headers={"Authorization": f"Bearer {TOKEN}"})) as answer:
            yield from (item for item in json.load(answer) if "pull_request" not in item)
            following = re.search(r'<([^>]+)>; rel="next"', answer.headers.get("Link", ""))
        page = following[1] if following else None


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "arrow"])
def test_each_format_holds_the_servers_issues(url, pz_github, database, tmp_path, extension):
    def row(issue):
        closed = issue["closed_at"] and datetime.fromisoformat(issue["closed_at"]).timestamp()
        labels = [label["name"] for label in issue["labels"]]
        return issue["id"], issue["body"], labels, closed

    expected = sorted(map(row, listed(url, "acme/big", "issues?state=all&")))
    assert len(expected) == GENERATED_ROWS
    file = tmp_path / f"issues.{extension}"
    pz_github("read", "acme/big/issues", "-o", file)
    source = f"'{file}'"
    if extension == "arrow":
        # DuckDB itself needs a downloaded extension for these files.
        database.register("arrow_file", pa.ipc.open_file(file).read_all())
        source = "arrow_file"
    columns = "id, body, labels::json::text[], epoch(closed_at)"
    assert database.sql(f"select {columns} from {source} order by id").fetchall() == expected


def test_a_synced_folder_needs_no_deduplication(url, pz_github, database, tmp_path):
    lake = tmp_path / "lake"
    pz_github("sync", "fixture/repo", "acme/*", "acme/big", "--to", lake)
    pz_github("sync", "--to", lake, "--full")
    for folder, path, text in SYNCED:
        expected = [
            (repository, item["id"], item[text])
            for repository in REPOSITORIES
            for item in listed(url, repository, path)
        ]
        assert len(expected) > GENERATED_ROWS, folder
        query = f"select repo, id, {text} from '{lake}/{folder}/**/*.parquet' order by all"
        assert database.sql(query).fetchall() == sorted(expected), folder
    no_rows = f"select environment from '{lake}/deployments/**/*.parquet'"
    assert database.sql(no_rows).fetchall() == []
