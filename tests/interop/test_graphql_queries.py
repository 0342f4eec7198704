"""Every query that we send is valid in GitHub's published schema, within the node limit.

The queries are taken from the wire, by a relay in front of the fake server, while each kind is read
with all its columns and with each one alone.
"""

import http.client
import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import graphql
import pytest
from adbc_driver_manager import dbapi
from fake_server import TOKEN
from git_repository import commit_file

NODE_LIMIT = 500_000
# What one follow-up query may ask for over all its parents.
MAX_CHILDREN = 1000


@pytest.fixture(scope="module")
def schema(published):
    document = published("graphql-schema", "schema.json")
    return graphql.build_client_schema(document, assume_valid=True)


@contextmanager
def relay(upstreams, sent):
    """Serves as the last of `upstreams` does, and notes each query with its variables."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.forward(None)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if self.path == "/graphql":
                request = json.loads(body)
                sent.setdefault(request["query"], []).append(request["variables"])
            self.forward(body)

        def forward(self, body):
            connection = http.client.HTTPConnection(urlsplit(upstreams[-1]).netloc)
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                self.send_header(name, value)
            self.send_header("connection", "close")
            self.end_headers()
            self.wfile.write(response.read())
            connection.close()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def reads(kind, *, each_column):
    """Entities and options that together need every query of a kind."""
    name, columns = kind["name"], [column["name"] for column in kind["columns"]]
    owned, whole = name.startswith("-/"), {"columns": ",".join(columns)}
    entity = f"sample/{name}" if owned else f"sample/repo/{name}"
    yield entity, whole
    yield entity, whole | {"per_page": 2}
    if "feed" in kind["options"]:
        refresh = {"refresh_open": True} if "refresh_open" in kind["options"] else {}
        yield entity, whole | {"feed": True, **refresh}
    if not owned:
        yield f"sample/*/{name}", whole
    if each_column:
        yield from ((entity, {"columns": column}) for column in columns)


@pytest.fixture
def sent(kinds, library, serve, tmp_path):
    """Each query, with the variables of each of its uses."""
    sent = {}

    def read(url, entity, options):
        settings = {"url": url, "token": TOKEN, "cache_dir": str(tmp_path / "cache")}
        with dbapi.connect(str(library), db_kwargs=settings) as github, github.cursor() as cursor:
            cursor.adbc_statement.set_options(**options)
            cursor.execute(entity).fetch_arrow_table()

    # The older schema makes the plugin introspect, and then send smaller queries.
    for flags in ([], ["--older-schema"]):
        with relay([serve(*flags)], sent) as url:
            for kind in (it for it in kinds if it["source"].startswith("GraphQL ")):
                for entity, options in reads(kind, each_column=not flags):
                    read(url, entity, options)

    # `commits/authors` asks about the commits of a clone.
    for login in ("user1", "user2"):
        commit_file(tmp_path / "origin/notes.txt", login.encode(), login)
    with relay([serve("--git", f"local/project={tmp_path / 'origin'}")], sent) as url:
        read(url, "local/project/commits/authors", {})
    return sent


def nodes(query, variables):
    """How many nodes a query can return, as GitHub counts them."""
    definitions = graphql.parse(query).definitions
    fragments = {
        it.name.value: it for it in definitions if isinstance(it, graphql.FragmentDefinitionNode)
    }

    def count(node):
        if isinstance(node, graphql.FragmentSpreadNode):
            return count(fragments[node.name.value])
        inner = sum(map(count, node.selection_set.selections)) if node.selection_set else 0
        for argument in getattr(node, "arguments", None) or ():
            value = graphql.value_from_ast_untyped(argument.value, variables)
            if argument.name.value in ("first", "ids"):
                size = len(value) if isinstance(value, list) else value
                return size * (1 + inner)
        return inner

    return count(definitions[0])


def problems(schema, query, uses):
    found = [error.message for error in graphql.validate(schema, graphql.parse(query))]
    for variables in uses:
        if "first0" in variables:
            sizes = {name: 0 for name in variables if name.startswith("first")}
            variables = variables | sizes | {"first0": MAX_CHILDREN}
        if (count := nodes(query, variables)) > NODE_LIMIT:
            found.append(f"{count} nodes")
    return found


def test_every_query_is_valid(schema, sent):
    follow_ups = ["Commit", "CheckSuite", "Discussion", "DiscussionComment", "Team"]
    follow_ups += ["ProjectV2", "ProjectV2Item", "PullRequest", "Reactable"]
    signs = ["$ids", "__schema", "states:", "UPDATED_AT", "object(", "Repository{guard:"]
    for sign in signs + [f"node(id:$id0){{... on {holder}{{" for holder in follow_ups]:
        assert any(sign in query for query in sent), f"no query with {sign} was sent"
    for query, uses in sent.items():
        assert problems(schema, query, uses) == [], query


def test_the_queries_of_a_sync_are_valid(schema, serve, cli, tmp_path):
    others = ["--generate-org", "acme=2"]
    sent, upstreams = {}, [serve(*others, "--generate", "acme/app=300")]
    kinds = "default,discussions,stargazers,labels,milestones,languages,branches,tags,commits"
    kinds += ",actions/runs,collaborators,commits/comments,environments,discussions/categories"
    kinds += ",rulesets,branches/protection"
    with relay(upstreams, sent) as url:
        command = [cli, "sync", "acme/*", "--to", tmp_path, "--kinds", kinds, "--url", url]
        command += ["--set", "recheck_days=7", "--allow-mass-delete"]
        environment = os.environ | {"GH_ENTERPRISE_TOKEN": TOKEN}
        subprocess.run(command, env=environment, check=True)
        upstreams.append(serve(*others, "--generate", "acme/app=250"))
        for more in ([], ["--full"]):
            subprocess.run(command + more, env=environment, check=True)
    for sign in [
        "pushedAt",
        "... on Workflow{",
        "children:reviewThreads",
        "$ids:[ID!]!,$first",
        "n1:issues(",
        "... on Issue{",
        "... on IssueComment{",
    ]:
        assert any(sign in query for query in sent), f"no query with {sign} was sent"
    for query, uses in sent.items():
        assert problems(schema, query, uses) == [], query


def test_the_queries_of_a_live_check_are_valid(schema, serve, cli):
    sent = {}
    with relay([serve("--generate", "acme/large=2100")], sent) as url:
        for repository in ("sample/repo", "acme/large"):
            command = [cli, "check", "--live", repository, "--url", url]
            subprocess.run(command, env=os.environ | {"GH_ENTERPRISE_TOKEN": TOKEN}, check=False)
    for sign in ["issue:timelineItems", "filterBy", "tagger{date}", "labels{totalCount}"]:
        assert any(sign in query for query in sent), f"no query with {sign} was sent"
    for query, uses in sent.items():
        assert problems(schema, query, uses) == [], query


def test_an_unknown_field_and_too_many_nodes_are_found(schema):
    assert problems(schema, "{viewer{logn}}", [{}])
    deep = "{viewer{" + "followers(first:100){nodes{" * 3 + "id" + "}}" * 4
    assert problems(schema, deep, [{}]) == ["1010100 nodes"]


def test_the_fake_servers_schema_is_a_part_of_githubs(schema, serve):
    connection = http.client.HTTPConnection(urlsplit(serve()).netloc)
    body = json.dumps({"query": graphql.get_introspection_query()})
    headers = {"authorization": f"Bearer {TOKEN}", "user-agent": "tests"}
    connection.request("POST", "/graphql", body, headers)
    fake = graphql.build_client_schema(json.load(connection.getresponse())["data"])
    connection.close()
    assert "totalCount" in fake.type_map["IssueConnection"].fields
    assert [change.description for change in graphql.find_breaking_changes(fake, schema)] == []
