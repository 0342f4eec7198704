"""`fake-github` as a process of its own."""

import subprocess
from contextlib import contextmanager

TOKEN = "fixture-test-token"


@contextmanager
def running(program, *arguments):
    """Runs the server for the length of the block, and gives its process and its URL."""
    pipe = subprocess.PIPE
    with subprocess.Popen([program, *arguments], stdin=pipe, stdout=pipe, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            # An empty `url` would mean github.com.
            assert url.startswith("http://127.0.0.1:"), f"{program} did not start"
            yield server, url
        finally:
            server.kill()
