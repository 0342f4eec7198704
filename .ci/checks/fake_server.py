"""`fake-github` as a process of its own, for the checks that read from it."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TOKEN = "fixture-test-token"


@contextmanager
def running(program: Path, *arguments: str | Path) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Runs the server for the length of the block, and gives its process and its URL."""
    pipe = subprocess.PIPE
    with subprocess.Popen([program, *arguments], stdin=pipe, stdout=pipe, text=True) as server:
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            # An empty `url` would mean github.com.
            if not url.startswith("http://127.0.0.1:"):
                raise SystemExit(f"{program} did not start")
            yield server, url
        finally:
            server.kill()


@contextmanager
def serving(program: Path, *arguments: str | Path) -> Iterator[str]:
    """The same, where the URL is enough."""
    with running(program, *arguments) as (_, url):
        yield url
