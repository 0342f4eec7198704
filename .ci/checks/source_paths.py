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

# The way to an item, for the kinds whose answer is not a bare list of them.
TO_ITEM = {
    "actions/runs": "workflow_runs[]",
    "actions/workflows": "workflows[]",
    "actions/jobs": "jobs[]",
    "actions/runs/attempts": "",
    "releases/assets": "[].assets[]",
    "traffic/views": "views[]",
    "traffic/clones": "clones[]",
}
PARENTS = {
    "actions/jobs": "actions/runs",
    "actions/runs/attempts": "actions/runs",
    "releases/assets": "releases",
}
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

    def answer(self, source: str) -> Schema:
        method, route = source.split()
        answer = self.document["paths"][route][method.lower()]["responses"]["200"]
        schema: Schema = answer["content"]["application/json"]["schema"]
        return schema

    def has(self, kind: Any, path: str) -> bool:
        """Whether an item of `kind` can have a value at `path`."""
        found = [self.answer(kind["source"])]
        to_item = filter(None, TO_ITEM.get(kind["name"], "[]").replace("[]", ".[]").split("."))
        for step in [*to_item, *path.replace("[]", ".[]").split(".")]:
            forms = [form for schema in found for form in self.forms(schema)]
            inner = (
                form.get("items") if step == "[]" else form.get("properties", {}).get(step)
                for form in forms
            )
            found = [schema for schema in inner if schema is not None]
        return bool(found)


def unknown_paths(api: Api, kind: Any, parent: Any = None) -> list[str]:
    return [
        path
        for column in kind["columns"]
        if column["path"] is not None
        for path in column["path"].split(" | ")
        if not api.has(parent if column.get("note") == "the parent's" else kind, path)
    ]


def main(library: Path, tarball: Path) -> int:
    api, kinds = Api(tarball), Plugin(library).describe()["kinds"]
    # graphql_queries.py covers the paths of GraphQL kinds.
    by_name = {kind["name"]: kind for kind in kinds if kind["source"].startswith("GET ")}
    # Its columns are no paths, but the names and values of an object.
    languages = api.forms(api.answer(by_name.pop("languages")["source"]))
    assert any(form.get("additionalProperties") == {"type": "integer"} for form in languages)
    kinds = list(by_name.values())
    wrong = {
        "name": "issues",
        "source": "GET /repos/{owner}/{repo}/issues",
        "columns": [
            {"path": path} for path in ["labels[].name", f"id | {WRONG_PATHS[0]}", *WRONG_PATHS[1:]]
        ],
    }
    assert unknown_paths(api, wrong) == WRONG_PATHS, "the check cannot tell right from wrong"

    problems = [
        f"{name}: {path}"
        for name, kind in by_name.items()
        for path in unknown_paths(api, kind, by_name.get(PARENTS.get(name, "")))
    ]
    for problem in problems:
        print(f"not in GitHub's description: {problem}", file=sys.stderr)
    checked = sum(column["path"] is not None for kind in kinds for column in kind["columns"])
    print(f"{checked} paths of {len(kinds)} kinds checked, {len(problems)} unknown")
    return 1 if problems or not checked else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
