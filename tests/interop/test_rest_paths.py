"""Every column's path exists in GitHub's published description of its REST API."""

import pytest

# Its columns are no paths, but the names and values of an object.
LANGUAGES = "languages"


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

    def answer(self, source):
        method, route = source.split()
        answer = self.document["paths"][route][method.lower()]["responses"]["200"]
        return [answer["content"]["application/json"]["schema"]]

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
    return Api(published("openapi", "generated/api.github.com.json"))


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
