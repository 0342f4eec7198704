import signal
import subprocess
import sys
import threading

import pytest
from waiting import PATIENCE_SECONDS


@pytest.fixture
def python(stack):
    """Starts a program that has imported `pz_github`, and kills it if it hangs."""

    def start(program):
        child = subprocess.Popen(
            [sys.executable, "-c", f"import pz_github\n{program}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A job in the background of a shell inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        stack.enter_context(child)
        stack.callback(child.kill)
        watchdog = threading.Timer(PATIENCE_SECONDS, child.kill)
        watchdog.start()
        stack.callback(watchdog.cancel)
        return child

    return start


@pytest.fixture
def warnings(caplog):
    """Gives the warnings that the package has logged so far."""
    caplog.set_level("WARNING", "pz_github")
    return lambda: [it.getMessage() for it in caplog.records if it.name == "pz_github"]
