"""Every column's path exists in GitHub's published description of its REST API.

Usage: source_paths.py LIBRARY OPENAPI_TARBALL

The tarball is what `npm pack @octokit/openapi` writes.
"""

import json
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from c_table import Plugin

Schema = dict[str, Any]

# Where the items are, in the answers that are not a bare list.
WRAPPERS = {"GET /repos/{owner}/{repo}/actions/runs": "workflow_runs"}
WRONG_PATHS = ["titel", "user.logn", "login", "labels.name", "labels[].nam", "title[]", ""]


class Api:
    def __init__(self, tarball: Path) -> None:
        with tarfile.open(tarball) as archive:
            file = archive.extractfile("package/generated/api.github.com.json")
            assert file
            self.document = json.load(file)

    def forms(self, schema: Schema) -> Iterator[Schema]:
        """The schema, and each that it refers to or combines."""
        yield schema
        if "$ref" in schema:
            target = self.document
            for name in schema["$ref"].removeprefix("#/").split("/"):
                target = target[name]
            yield from self.forms(target)
        for combination in ("allOf", "oneOf", "anyOf"):
            for part in schema.get(combination, []):
                yield from self.forms(part)

    def has(self, source: str, path: str) -> bool:
        """Whether an item of `source` can have a value at `path`."""
        method, route = source.split()
        answer = self.document["paths"][route][method.lower()]["responses"]["200"]
        found = [answer["content"]["application/json"]["schema"]]
        to_item = [WRAPPERS[source], "[]"] if source in WRAPPERS else ["[]"]
        for step in to_item + path.replace("[]", ".[]").split("."):
            forms = [form for schema in found for form in self.forms(schema)]
            inner = (
                form.get("items") if step == "[]" else form.get("properties", {}).get(step)
                for form in forms
            )
            found = [schema for schema in inner if schema is not None]
        return bool(found)


def unknown_paths(api: Api, kind: Any) -> list[str]:
    paths = [column["path"] for column in kind["columns"] if column["path"] is not None]
    return [path for path in paths if not api.has(kind["source"], path)]


def main(library: Path, tarball: Path) -> int:
    api, kinds = Api(tarball), Plugin(library).describe()["kinds"]
    # graphql_queries.py covers the paths of GraphQL kinds.
    kinds = [kind for kind in kinds if kind["source"].startswith("GET ")]
    wrong = {
        "source": "GET /repos/{owner}/{repo}/issues",
        "columns": [{"path": path} for path in ["labels[].name", *WRONG_PATHS]],
    }
    assert unknown_paths(api, wrong) == WRONG_PATHS, "the check cannot tell right from wrong"

    problems = [f"{kind['name']}: {path}" for kind in kinds for path in unknown_paths(api, kind)]
    for problem in problems:
        print(f"not in GitHub's description: {problem}", file=sys.stderr)
    checked = sum(column["path"] is not None for kind in kinds for column in kind["columns"])
    print(f"{checked} paths of {len(kinds)} kinds checked, {len(problems)} unknown")
    return 1 if problems or not checked else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
