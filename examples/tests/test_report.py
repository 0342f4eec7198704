"""`examples/dbt/report.py`, run as a user runs it."""

import re
import shutil
import subprocess
import sys
from datetime import UTC, timedelta
from html.parser import HTMLParser

import duckdb
import pyarrow.parquet as pq
from dbt_project import DATABASE, PROJECT
from paths import ROOT

MARKUP = '</td><script>alert(1)</script><img src="x"> {{ 7 * 7 }} $\\frac$'


class Page(HTMLParser):
    def __init__(self, source, file):
        super().__init__()
        self.tags, self.texts = [], []
        subprocess.run([sys.executable, PROJECT / "report.py", source, "-o", file], check=True)
        self.feed(file.read_text())
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip():
            self.texts.append(re.sub(r"\s+", " ", text.strip()))

    def figure(self, label):
        return self.texts[self.texts.index(label) + 1]


def test_the_page_has_the_figures_of_the_copy_and_text_stays_text(built, home):
    file = shutil.copy(built.folder / DATABASE, home)
    with duckdb.connect(file) as database:
        for change in [
            "alert_facts set title = $1, severity = 'high'",
            "pull_facts set author_teams = [$1]",
            "freshness set problem = $1, state = 'stale' where kind = '-/members'",
        ]:
            database.execute(f"update {change}", [MARKUP])
    page = Page(file, home / "report.html")

    def rows(kind):
        return pq.read_table(list(built.lake.glob(f"{kind}/*/*.parquet"))).to_pylist()

    since = built.now.replace(tzinfo=UTC) - timedelta(weeks=4)
    merged = [it for it in rows("pulls") if it["merged_at"] and it["author_type"] == "User"]
    assert page.figure("Pull requests merged") == str(
        sum(it["merged_at"] >= since for it in merged)
    )
    alerts = rows("dependabot_alerts") + rows("*-scanning_alerts")
    assert page.figure("Open alerts") == str(sum(it["state"] == "open" for it in alerts))
    assert "Parts of this copy are out of date" in page.texts

    # A team in two sections, a problem, and the alerts.
    assert page.texts.count(MARKUP) == 3
    assert any(it.startswith(f"{MARKUP} (high, ") for it in page.texts)
    assert "script" not in {tag for tag, _ in page.tags}
    links = [it.get("src") or it.get("href") for _, it in page.tags]
    assert {re.match("#|[^,]*", it)[0] for it in links if it} == {"#", "data:image/svg+xml;base64"}

    subprocess.run([sys.executable, PROJECT / "chart.py", file, home / "weekly.png"], check=True)
    assert (home / "weekly.png").read_bytes().startswith(b"\x89PNG")


def test_a_folder_of_format_1_does_not_pass_for_one_without_alerts(home):
    page = Page(ROOT / "tests/folders/format-1", home / "report.html")
    assert "The age of this copy is unknown." in page.texts
    assert (
        "Not synced: dependabot/alerts, code-scanning/alerts, secret-scanning/alerts." in page.text
    )
    assert "Open alerts" not in page.texts
    assert "Failed runs" in page.texts
