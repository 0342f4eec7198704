"""Waits that end a test which would hang."""

import time

PATIENCE_SECONDS = 60


def eventually(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
