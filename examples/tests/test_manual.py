"""The commands and programs that a newcomer copies, run against the sample organisation."""

import os
import re
import subprocess
import sys

import pytest
from fake_server import TOKEN, running
from markdown_it import MarkdownIt
from paths import ROOT, TARGET

# The pages name no server, and the default is github.com.
SHELL_PRELUDE = 'pz-github() { command pz-github "$@" --url "$URL"; }\n'
PYTHON_PRELUDE = """
import functools, os, pz_github
pz_github.read = functools.partial(pz_github.read, url=os.environ["URL"])
pz_github.sync = functools.partial(pz_github.sync, url=os.environ["URL"])
"""


def blocks(page, language):
    tokens = MarkdownIt().parse((ROOT / page).read_text())
    found = [token.content for token in tokens if token.type == "fence" and token.info == language]
    assert found, f"{page} has no {language} block"
    return found


def sessions(page):
    """Each command of the page's `console` blocks, with the output that follows it."""
    for block in blocks(page, "console"):
        yield from re.findall(r"^\$ (.*\n(?:    .*\n)*)((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def shape(text):
    """Without the numbers, which change with the sample, and the widths, which follow them."""
    lines = (re.sub(r"\d[\d,.]*", "0", re.sub("─+", "─", line)) for line in text.splitlines())
    return "".join(" ".join(line.split()) + "\n" for line in lines)


@pytest.fixture(scope="module")
def url(binaries, tmp_path_factory):
    sample = ["--lifelike", tmp_path_factory.mktemp("sample"), "--weeks", "4"]
    with running(binaries / "fake-github", *sample) as (_, url):
        yield url


@pytest.fixture
def run(url, binaries, tmp_path):
    variables = {"URL": url, "GH_TOKEN": TOKEN, "GH_ENTERPRISE_TOKEN": TOKEN}
    variables["PATH"] = f"{binaries}:{TARGET}/ci/tools/bin:{os.environ['PATH']}"
    variables["XDG_CACHE_HOME"] = str(tmp_path / "cache")

    def run(*command):
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_each_command_prints_what_the_page_shows(page, run):
    for command, shown in sessions(page):
        printed = run("bash", "-ec", SHELL_PRELUDE + command)
        pattern = "(?:.*\n)*".join(map(re.escape, shape(shown).split("...\n")))
        # On a slow machine, lines of progress come first.
        assert shown and re.search(f"^{pattern}\\Z", shape(printed), re.MULTILINE), printed


@pytest.mark.parametrize(
    ("page", "frames"), [("README.md", ["reviews"]), ("docs/python.md", ["frame", "waits"])]
)
def test_the_python_gives_rows(page, frames, run):
    checks = [f"assert len({frame}) > 0" for frame in frames]
    run(sys.executable, "-c", "\n".join([PYTHON_PRELUDE, *blocks(page, "python"), *checks]))


@pytest.mark.parametrize(
    ("language", "example"), [("rust", "rust/sync_folder.rs"), ("c", "c/read.c")]
)
def test_the_readme_quotes_the_examples_that_other_tests_run(language, example):
    lines = [line.strip() for line in (ROOT / "examples" / example).read_text().splitlines()]
    [block] = blocks("README.md", language)
    assert [line for line in block.splitlines() if line not in lines] == []
