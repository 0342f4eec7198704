"""Every query that the plugin sends is valid in GitHub's published schema, within the node limit.

Usage: graphql_queries.py FAKE_SERVER LIBRARY SCHEMA_TARBALL

The tarball is what `npm pack @octokit/graphql-schema` writes. The queries are taken from the wire,
by a relay in front of the fake server, while each kind is read with all its columns and with each
one alone. The fake server's own schema must be a part of GitHub's.
"""

import http.client
import json
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import graphql
from c_table import Plugin
from fake_server import TOKEN, serving

FAKE_SCHEMA = Path(__file__).parents[2] / "fake-server/src/graphql/schema"
NODE_LIMIT = 500_000
# What one follow-up query may ask for over all its parents.
MOST_CHILDREN = 1000

Variables = dict[str, Any]


@contextmanager
def relay(upstream: str, sent: dict[str, list[Variables]]) -> Iterator[str]:
    """Serves as `upstream` does, and notes each query with its variables."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.forward(None)

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            if self.path == "/graphql":
                request = json.loads(body)
                sent.setdefault(request["query"], []).append(request["variables"])
            self.forward(body)

        def forward(self, body: bytes | None) -> None:
            connection = http.client.HTTPConnection(urlsplit(upstream).netloc)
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


def specs(kind: Any) -> Iterator[dict[str, Any]]:
    """Reads that together need every query of a kind."""
    owned = kind["name"].startswith("-/")
    name = f"sample/{'' if owned else 'repo/'}{kind['name']}"
    columns = [column["name"] for column in kind["columns"]]
    ways: list[dict[str, Any]] = [{}, {"per_page": 2}]
    if "feed" in kind["options"]:
        refresh = {"refresh_open": True} if "refresh_open" in kind["options"] else {}
        ways.append({"feed": True, **refresh})
    if not owned:
        ways.append({"entity": f"sample/*/{kind['name']}"})
    for way in ways:
        yield {"name": name, "options": {"columns": columns, **way}}
    for column in columns:
        yield {"name": name, "options": {"columns": [column]}}


def read_authors(plugin: Plugin, fake_server: Path, sent: dict[str, list[Variables]]) -> None:
    """`commits/authors` asks about the commits of a clone, so it needs a repository for git."""
    with tempfile.TemporaryDirectory() as folder:
        origin = Path(folder, "origin")
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", origin], check=True)
        for login in ("user1", "user2"):
            who = ["-c", f"user.name={login}", "-c", f"user.email={login}@example.com"]
            commit = ["commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", login]
            subprocess.run(["git", "-C", origin, *who, *commit], check=True)
        with (
            serving(fake_server, "--git", f"local/project={origin}") as upstream,
            relay(upstream, sent) as url,
        ):
            connection = {"url": url, "token": TOKEN, "cache_dir": str(Path(folder, "cache"))}
            plugin.read(connection, {"name": "local/project/commits/authors"})


def nodes(query: str, variables: Variables) -> int:
    """How many nodes a query can return, as GitHub counts them."""
    definitions = graphql.parse(query).definitions
    fragments = {
        it.name.value: it for it in definitions if isinstance(it, graphql.FragmentDefinitionNode)
    }

    def count(node: Any) -> int:
        if isinstance(node, graphql.FragmentSpreadNode):
            return count(fragments[node.name.value])
        inner = sum(map(count, node.selection_set.selections)) if node.selection_set else 0
        for argument in getattr(node, "arguments", None) or ():
            value = graphql.value_from_ast_untyped(argument.value, variables)
            if argument.name.value in ("first", "ids"):
                size: int = len(value) if isinstance(value, list) else value
                return size * (1 + inner)
        return inner

    return count(definitions[0])


def problems(schema: graphql.GraphQLSchema, query: str, uses: list[Variables]) -> list[str]:
    found = [error.message for error in graphql.validate(schema, graphql.parse(query))]
    for variables in uses:
        if "first0" in variables:
            sizes = {name: 0 for name in variables if name.startswith("first")}
            variables = variables | sizes | {"first0": MOST_CHILDREN}
        if (count := nodes(query, variables)) > NODE_LIMIT:
            found.append(f"{count} nodes")
    return found


def inventions(schema: graphql.GraphQLSchema) -> list[str]:
    """What the fake server's schema has, and GitHub's lacks or gives another type."""
    files = sorted(FAKE_SCHEMA.glob("*.graphql"))
    fake = graphql.build_schema("".join(file.read_text() for file in files))
    changes = graphql.find_breaking_changes(fake, schema)
    return [change.description for change in changes]


def main(fake_server: Path, library: Path, tarball: Path) -> int:
    with tarfile.open(tarball) as archive:
        file = archive.extractfile("package/schema.json")
        assert file
        schema = graphql.build_client_schema(json.load(file), assume_valid=True)
    assert problems(schema, "{viewer{logn}}", [{}]), "the check lets an unknown field pass"
    deep = "{viewer{" + "followers(first:100){nodes{" * 3 + "id" + "}}" * 4
    assert problems(schema, deep, [{}]) == ["1010100 nodes"], "the check miscounts nodes"

    assert not (invented := inventions(schema)), f"the fake server invents: {invented}"

    plugin, sent = Plugin(library), dict[str, list[Variables]]()
    kinds = [it for it in plugin.describe()["kinds"] if it["source"].startswith("GraphQL ")]
    # The older schema makes the plugin introspect, and then send smaller queries.
    for flags in ([], ["--older-schema"]):
        with serving(fake_server, *flags) as upstream, relay(upstream, sent) as url:
            for spec in (spec for kind in kinds for spec in specs(kind)):
                if not flags or len(spec["options"]["columns"]) > 1:
                    plugin.read({"url": url, "token": TOKEN}, spec)
    read_authors(plugin, fake_server, sent)

    follow_ups = ["Commit", "CheckSuite", "Discussion", "DiscussionComment", "Team"]
    follow_ups += ["ProjectV2", "ProjectV2Item", "PullRequest"]
    signs = ["$ids", "__schema", "states:", "UPDATED_AT", "object(", "Repository{guard:"]
    for sign in signs + [f"node(id:$id0){{... on {holder}{{" for holder in follow_ups]:
        assert any(sign in query for query in sent), f"no query with {sign} was sent"
    failed = 0
    for query, uses in sent.items():
        if found := problems(schema, query, uses):
            print(f"{found}\n  in {query}", file=sys.stderr)
            failed += 1
    print(f"{len(sent)} queries of {len(kinds)} kinds checked, {failed} invalid")
    return int(failed > 0)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(*map(Path, sys.argv[1:])))
