"""DuckDB reads what `pz-github` writes, and finds what the server's REST API lists.

Usage: duckdb_reads.py FAKE_GITHUB PZ_GITHUB
"""

import json
import re
import subprocess
import sys
import unittest
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

import duckdb
import pyarrow as pa
from fake_server import TOKEN, serving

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


class DuckDbReads(unittest.TestCase):
    def setUp(self) -> None:
        server = serving(Path(sys.argv[1]), "--generate", f"acme/big={GENERATED_ROWS}")
        self.url = self.enterContext(server)
        self.home = Path(self.enterContext(TemporaryDirectory()))
        self.database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.addCleanup(self.database.close)

    def pz_github(self, *arguments: str | Path) -> None:
        command = [sys.argv[2], *arguments, "--url", self.url]
        subprocess.run(command, env={"GH_ENTERPRISE_TOKEN": TOKEN}, check=True)

    def listed(self, repository: str, path: str) -> Iterator[Any]:
        url: str | None = f"{self.url}/repos/{repository}/{path}per_page=100"
        while url:
            with urlopen(Request(url, headers={"Authorization": f"Bearer {TOKEN}"})) as answer:
                yield from (item for item in json.load(answer) if "pull_request" not in item)
                following = re.search(r'<([^>]+)>; rel="next"', answer.headers.get("Link", ""))
            url = following[1] if following else None

    def test_each_format_holds_the_servers_issues(self) -> None:
        def row(issue: Any) -> tuple[Any, ...]:
            closed = issue["closed_at"] and datetime.fromisoformat(issue["closed_at"]).timestamp()
            labels = [label["name"] for label in issue["labels"]]
            return issue["id"], issue["body"], labels, closed

        expected = sorted(map(row, self.listed("acme/big", "issues?state=all&")))
        self.assertEqual(len(expected), GENERATED_ROWS)
        for extension in ["csv", "jsonl", "parquet", "arrow"]:
            with self.subTest(extension):
                file = self.home / f"issues.{extension}"
                self.pz_github("read", "acme/big/issues", "-o", file)
                source = f"'{file}'"
                if extension == "arrow":
                    # DuckDB itself needs a downloaded extension for these files.
                    self.database.register("arrow_file", pa.ipc.open_file(file).read_all())
                    source = "arrow_file"
                columns = "id, body, labels::json::text[], epoch(closed_at)"
                found = self.database.sql(f"select {columns} from {source} order by id")
                self.assertEqual(found.fetchall(), expected)

    def test_a_synced_folder_needs_no_deduplication(self) -> None:
        lake = self.home / "lake"
        self.pz_github("sync", "fixture/repo", "acme/*", "acme/big", "--to", lake)
        self.pz_github("sync", "--to", lake, "--full")
        for folder, path, text in SYNCED:
            with self.subTest(folder):
                expected = [
                    (repository, item["id"], item[text])
                    for repository in REPOSITORIES
                    for item in self.listed(repository, path)
                ]
                self.assertGreater(len(expected), GENERATED_ROWS)
                query = f"select repo, id, {text} from '{lake}/{folder}/**/*.parquet' order by all"
                self.assertEqual(self.database.sql(query).fetchall(), sorted(expected))
        no_rows = f"select environment from '{lake}/deployments/**/*.parquet'"
        self.assertEqual(self.database.sql(no_rows).fetchall(), [])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
