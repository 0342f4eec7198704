"""Every column's path exists in GitHub's published description of its REST API, and the examples
there give the values that Python finds in them."""

import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from adbc_driver_manager import dbapi

# Its columns are no paths, but the names and values of an object.
LANGUAGES = "languages"
# Their rows are in files, which the description leaves out.
IN_FILES = ("-/copilot/metrics", "-/copilot/users")


class Api:
    """The OpenAPI document. A value is given by the list of schemas that it may follow."""

    def __init__(self, document):
        self.document = document

    def forms(self, schemas):
        """The schemas, and each that they refer to or combine."""
        for schema in schemas:
            yield schema
            if "$ref" in schema:
                target = self.document
                for name in schema["$ref"].removeprefix("#/").split("/"):
                    target = target[name]
                yield from self.forms([target])
            for combination in ("allOf", "oneOf", "anyOf"):
                yield from self.forms(schema.get(combination, []))

    def content(self, source):
        method, route = source.split()
        answer = self.document["paths"][route][method.lower()]["responses"]["200"]
        [*_, answer] = self.forms([answer])
        return answer["content"]["application/json"]

    def answer(self, source):
        answer = [self.content(source)["schema"]]
        return self.at(answer, "sbom.packages") or answer

    def example(self, source):
        [first, *_] = self.content(source)["examples"].values()
        [*_, example] = self.forms([first])
        return example["value"]

    def entries(self, value):
        return [form["items"] for form in self.forms(value) if "items" in form]

    def members(self, value):
        members = {}
        for form in self.forms(value):
            for name, schema in form.get("properties", {}).items():
                members.setdefault(name, []).append(schema)
        return members

    def at(self, value, path):
        """Empty if there can be nothing at `path`."""
        for step in path.replace("[]", ".[]").split("."):
            value = self.entries(value) if step == "[]" else self.members(value).get(step, [])
        return value

    def item(self, source):
        """An entry of the answer, or else of the only list in it, or else the answer itself."""
        answer = self.answer(source)
        lists = list(filter(None, map(self.entries, self.members(answer).values())))
        return self.entries(answer) or (lists[0] if len(lists) == 1 else answer)


@pytest.fixture(scope="module")
def api(published):
    document = published("openapi", "generated/api.github.com.json")
    # Only Enterprise Cloud has the audit log.
    cloud = published("openapi", "generated/ghec.json")
    document["paths"] = cloud["paths"] | document["paths"]
    for name, parts in cloud["components"].items():
        document["components"][name] = parts | document["components"].get(name, {})
    return Api(document)


def is_of_parent(column):
    return column.get("note") == "the parent's"


def unknown_paths(api, kind):
    source = kind["source"]
    item = parent = api.item(source)
    if any(map(is_of_parent, kind["columns"])):
        # The first two parameters of a route name the repository, and a third names the parent.
        parents_source = "/{".join(source.split("/{")[:3])
        parent = api.item(parents_source)
        if parents_source == source:
            item = api.at(parent, kind["name"].rpartition("/")[2] + "[]")
    return [
        path
        for column in kind["columns"]
        if column["path"] is not None
        for path in column["path"].split(" | ")
        if not api.at(parent if is_of_parent(column) else item, path)
    ]


def test_every_path_is_in_githubs_description(api, kinds):
    rest = [it for it in kinds if it["source"].startswith("GET ") and it["name"] != LANGUAGES]
    assert all(api.answer(kind["source"]) for kind in rest)
    rest = [it for it in rest if it["name"] not in IN_FILES]
    assert any(column["path"] for kind in rest for column in kind["columns"])
    assert [(kind["name"], path) for kind in rest for path in unknown_paths(api, kind)] == []


def test_languages_are_the_members_of_an_object(api, kinds):
    [source] = [kind["source"] for kind in kinds if kind["name"] == LANGUAGES]
    forms = api.forms(api.answer(source))
    assert {"type": "integer"} in [form.get("additionalProperties") for form in forms]


def described(name, route, paths, parents_paths=()):
    columns = [{"path": path} for path in paths]
    columns += [{"path": path, "note": "the parent's"} for path in parents_paths]
    return {"name": name, "source": "GET /repos/{owner}/{repo}/" + route, "columns": columns}


def test_a_wrong_path_is_found(api):
    wrong = ["user.logn", "login", "labels.name", "labels[].nam", "title[]", ""]
    kind = described("issues", "issues", ["labels[].name", "id | titel", *wrong])
    assert unknown_paths(api, kind) == ["titel", *wrong]


def test_a_path_of_the_wrapper_or_of_the_parent_is_not_the_items(api):
    wrapped = described("environments", "environments", ["name", "total_count"])
    assert unknown_paths(api, wrapped) == ["total_count"]
    within = described("releases/assets", "releases", ["size", "tag_name"], ["size", "tag_name"])
    assert unknown_paths(api, within) == ["tag_name", "size"]
    paths = ["steps", "event"]
    under = described("actions/jobs", "actions/runs/{run_id}/jobs", paths, paths)
    assert unknown_paths(api, under) == ["event", "steps"]


# Each kind, and the path of its rows in the example.
EXAMPLES = {
    "environments": "environments",
    "actions/artifacts": "artifacts",
    "commits/comments": "",
    "contributors": "",
    "dependencies": "sbom.packages",
    "traffic/paths": "",
    "traffic/referrers": "",
    "-/advisories": "",
    "-/audit-log": "",
    "-/billing/usage": "usageItems",
    "-/copilot/seats": "seats",
    "-/invitations": "",
    "-/outside-collaborators": "",
    "-/profile": "",
    "-/properties": "",
    "-/runners": "runners",
}


def value_at(value, path):
    if not path or value is None:
        return value
    step, _, rest = path.partition(".")
    if step.endswith("[]"):
        return [value_at(it, rest) for it in value.get(step[:-2]) or []] or None
    return value_at(value.get(step), rest)


def expected(item, column):
    values = (value_at(item, path) for path in column["path"].split(" | "))
    value = next((it for it in values if it is not None), None)
    if column.get("note") == "its owner and name":
        return "/".join(value.split("/")[4:6])
    if value is None or column["type"] != "timestamp":
        return value[0] if value and column.get("note") == "the first" else value
    if isinstance(value, int):
        return datetime.fromtimestamp(value / 1000, UTC)
    time = datetime.fromisoformat(value)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


@pytest.mark.parametrize("name", EXAMPLES)
def test_githubs_example_gives_its_values(api, kinds, library, name):
    [kind] = [it for it in kinds if it["name"] == name]
    example = api.example(kind["source"])
    if name == "-/copilot/seats":
        # The example gives both people the same id.
        example["seats"][1]["assignee"]["id"] += 1
    route = kind["source"].split()[1].format(owner="acme", repo="app", org="acme")
    answers = [example]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, status = self.path.partition("?")[0], 200
            if path == route:
                # Only one day has a bill.
                body = answers.pop() if answers else {"usageItems": []}
            elif path in ("/users/acme", "/repos/acme/app"):
                body = {"id": 1, "full_name": path.split("/", 2)[2]}
            else:
                body, status = {}, 404
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        settings = {"url": f"http://127.0.0.1:{server.server_port}"}
        with dbapi.connect(str(library), db_kwargs=settings) as github, github.cursor() as cursor:
            cursor.execute(f"acme/{name}" if name.startswith("-/") else f"acme/app/{name}")
            table = cursor.fetch_arrow_table()
        server.shutdown()

    items = value_at(example, EXAMPLES[name])
    items = items if isinstance(items, list) else [items]
    assert table.num_rows == len(items) > 0
    for column in (it for it in kind["columns"] if it["path"] and it["name"] in table.schema.names):
        found = table[column["name"]].to_pylist()
        if column["type"] == "json":
            found = [it and json.loads(it) for it in found]
        assert found == [expected(item, column) for item in items], column["name"]
