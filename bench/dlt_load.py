"""Loads pull requests with their reviews into DuckDB, by our dlt source and by dlt's REST source.

    python bench/dlt_load.py target/release/fake-github [PULLS...]

It needs the wheel with its extra, and duckdb. Each load is a whole process, from start to exit.
`cargo xtask bench --sync ROWS --to postgres://... --dlt PYTHON` has it load issues instead.
"""

import json
import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

TOKEN, REPOSITORY = "fixture-test-token", "bench/repo"
TABLES = ["pulls", "pulls_reviews"]
RUNS = int(os.environ.get("RUNS", "3"))


def ours(url: str) -> Any:
    from pz_github.dlt import github_source

    return github_source(REPOSITORY, TABLES, access_token=TOKEN, url=url)


def rest(url: str) -> Any:
    from dlt.sources.rest_api import rest_api_source

    pulls = {"path": f"repos/{REPOSITORY}/pulls", "params": {"state": "all"}}
    reviews = {"path": f"repos/{REPOSITORY}/pulls/{{resources.pulls.number}}/reviews"}
    config: Any = {
        "client": {"base_url": url, "auth": {"token": TOKEN}, "paginator": "header_link"},
        "resource_defaults": {
            "primary_key": "id",
            "write_disposition": "merge",
            "endpoint": {"params": {"per_page": 100}},
        },
        "resources": [
            {"name": "pulls", "endpoint": pulls},
            {"name": "pulls_reviews", "endpoint": reviews},
        ],
    }
    # Spares it the tables and columns that it would make of nested values.
    return rest_api_source(config, max_table_nesting=0)


SOURCES = {"`github_source`": ours, "dlt's REST source": rest}


def load(source: str, url: str) -> None:
    import dlt

    pipeline = dlt.pipeline("bench", pipelines_dir="work", destination="duckdb")
    pipeline.run(SOURCES[source](url))
    with pipeline.sql_client() as client:
        counts = [client.execute_sql(f"select count(*) from {table}") or [] for table in TABLES]
    print(*(rows[0][0] for rows in counts), sep=" | ")


def issue(item: Any) -> Any:
    """Only the values that a sync stores."""
    plain = "id number title state body comments created_at updated_at closed_at html_url"
    return {name: item[name] for name in plain.split()} | {
        "author": (item["user"] or {}).get("login"),
        "milestone": (item["milestone"] or {}).get("title"),
        "labels": [label["name"] for label in item["labels"]],
        "assignees": [user["login"] for user in item["assignees"]],
    }


def load_issues(repository: str, url: str, database: str) -> None:
    os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
    import dlt
    from dlt.sources.rest_api import rest_api_source

    endpoint = {"path": f"repos/{repository}/issues", "params": {"state": "all", "per_page": 100}}
    config: Any = {
        "client": {"base_url": url, "auth": {"token": TOKEN}, "paginator": "header_link"},
        "resource_defaults": {"primary_key": "id", "write_disposition": "merge"},
        "resources": [
            {"name": "issues", "endpoint": endpoint, "processing_steps": [{"map": issue}]}
        ],
    }
    credentials = database.replace("@", f":{os.environ['PGPASSWORD']}@", 1)
    destination = dlt.destinations.postgres(credentials)
    pipeline = dlt.pipeline("bench", pipelines_dir="work", destination=destination)
    # As CSV it goes by COPY, which is dlt's fastest way.
    pipeline.run(rest_api_source(config, max_table_nesting=0), loader_file_format="csv")


def spent(url: str) -> int:
    """REST requests and GraphQL points. A query costs a point or more."""
    request = Request(f"{url}/rate_limit", headers={"Authorization": f"Bearer {TOKEN}"})
    with urlopen(request) as answer:
        return sum(it["used"] for it in json.load(answer)["resources"].values())


def measure(source: str, url: str) -> tuple[float, str]:
    """The CPU seconds, and the other cells of the table's row."""
    command = [sys.executable, os.path.abspath(__file__), "--load", source, url]
    environment = os.environ | {"RUNTIME__DLTHUB_TELEMETRY": "false"}
    before, started = spent(url), os.times()
    with TemporaryDirectory() as folder:
        rows = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    ended = os.times()
    seconds = sum(ended[2:4]) - sum(started[2:4])
    return seconds, f"{rows.strip()} | {spent(url) - before}"


def main(server: str, *sizes: str) -> None:
    print("| Source | Pulls | Reviews | Requests | CPU |\n|---|---|---|---|---|")
    for pulls in sizes or ["1000", "5000"]:
        command = [server, "--generate-pulls", f"{REPOSITORY}={pulls}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = next(iter(process.stdout or [])).strip()
                for source in SOURCES:
                    seconds, cells = zip(*(measure(source, url) for _ in range(RUNS)), strict=True)
                    print(f"| {source} | {cells[0]} | {median(seconds):.1f} s |", flush=True)
            finally:
                process.kill()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--load", source, url]:
            load(source, url)
        case ["--issues", repository, url, database]:
            load_issues(repository, url, database)
        case [server, *sizes]:
            main(server, *sizes)
        case _:
            sys.exit(__doc__)
