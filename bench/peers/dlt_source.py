"""Iterates dlt's REST source over GitHub's lists, and prints each row's key as Singer would.

dlt knows nothing of GitHub, so these settings are ours: newest update first, down to the last
run's, with the repositories of an owner in parallel.
"""

import json
import sys
from pathlib import Path
from typing import Any

from dlt.sources.rest_api import rest_api_source

STATE = Path("state.json")
PATHS = {
    "pull_requests": "pulls",
    "issues": "issues",
    "reviews": "pulls/{resources.pull_requests.number}/reviews",
    "pull_request_commits": "pulls/{resources.pull_requests.number}/commits",
}


def resource(stream: str, repository: str, newest: str | None) -> dict[str, Any]:
    endpoint: dict[str, Any] = {"path": f"repos/{repository}/{PATHS[stream]}"}
    if "{" not in PATHS[stream]:
        endpoint["params"] = {"state": "all", "sort": "updated", "direction": "desc"}
        if newest:
            bounds = {"initial_value": newest, "row_order": "desc"}
            endpoint["incremental"] = {"cursor_path": "updated_at", **bounds}

    def label(row: dict[str, Any]) -> dict[str, Any]:
        return row | {"stream": stream}

    steps = [{"map": label}]
    parallel = "{" in endpoint["path"]
    return {
        "name": stream,
        "endpoint": endpoint,
        "processing_steps": steps,
        "parallelized": parallel,
    }


def main(url: str, token: str, repository: str, *streams: str) -> None:
    newest = json.loads(STATE.read_text()) if STATE.exists() else {}
    resources = []
    if repository.endswith("/*"):
        endpoint = f"orgs/{repository.removesuffix('/*')}/repos"
        resources.append({"name": "repos", "endpoint": endpoint, "selected": False})
        repository = "{resources.repos.full_name}"
    resources += [resource(stream, repository, newest.get(stream)) for stream in streams]
    client = {"base_url": url, "auth": {"token": token}, "paginator": "header_link"}
    defaults = {"endpoint": {"params": {"per_page": 100}}}
    config: Any = {"client": client, "resource_defaults": defaults, "resources": resources}
    for index, row in enumerate(rest_api_source(config)):
        stream, key = row["stream"], {name: row.get(name) for name in ("id", "sha")}
        print(json.dumps({"stream": stream, "record": key}), flush=index == 0)
        newest[stream] = max(newest.get(stream, ""), row.get("updated_at", ""))
    print(json.dumps({"value": newest}))


main(*sys.argv[1:])
