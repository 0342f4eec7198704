"""Ctrl-C and `cancel` end a read that waits."""

import json
import re
import signal
import threading
from urllib.request import urlopen

import pyarrow as pa
import pytest
import pz_github
from consumers import CONSUMERS, ISSUES, SMALL_BUDGET
from waiting import eventually


@pytest.fixture
def waiting(serve, python):
    """Starts a program, and gives it once it has spent its budget on `issues`."""

    def start(program):
        url = serve(*SMALL_BUDGET)
        child = python(f"issues = pz_github.read('{ISSUES}', url='{url}', per_page=5)\n{program}")
        eventually(lambda: json.load(urlopen(f"{url}/rate_limit"))["rate"]["remaining"] == 0)
        return child

    return start


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_ctrl_c_ends_a_rate_limit_wait_in_each(waiting, consumer):
    setup, ids = CONSUMERS[consumer]
    child = waiting(f"{setup}\nprint('ids', {ids})")
    # That one holds the GIL, so nothing is logged until it returns.
    if consumer != "lazy polars":
        assert re.search(r"rate limit.*; waiting \d+ s", child.stdout.readline())
    child.send_signal(signal.SIGINT)
    printed = child.stdout.read()
    assert child.wait() in [-signal.SIGINT, 1], printed
    assert "KeyboardInterrupt" in printed
    assert not re.search(r"ids \[|Exception ignored|lost sys.stderr", printed)


def test_ctrl_c_is_a_keyboard_interrupt_whoever_else_sets_a_handler(waiting):
    child = waiting("""
import pyarrow as pa, signal
try:
    with issues:
        batches = pa.RecordBatchReader.from_stream(issues)
        batches.read_next_batch()
        import polars  # Its handler calls the one that it finds, which is ours.
        batches.read_all()
except KeyboardInterrupt:
    print("interrupted", flush=True)

signal.signal(signal.SIGINT, signal.default_int_handler)  # As Jupyter does for each cell.
try:
    try:
        polars.DataFrame(issues)
    except Exception:
        print("swallowed")
except KeyboardInterrupt:
    print("interrupted", flush=True)
""")
    for _ in range(2):
        assert "waiting" in child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == "interrupted\n"
    assert child.wait() == 0


def test_ctrl_c_between_two_batches_is_not_lost(serve, python):
    child = python(f"""
import pyarrow as pa, signal
signal.signal(signal.SIGINT, lambda *_: print("the host's handler"))
issues = pz_github.read('{ISSUES}', url='{serve()}', per_page=5)
batches = pa.RecordBatchReader.from_stream(issues)
batches.read_next_batch()
signal.raise_signal(signal.SIGINT)
print(len(pa.table(issues)), flush=True)
batches.read_all()
""")
    assert re.search(r"(?s)^the host's handler\n27\n.*cancelled\n$", child.communicate()[0])


def test_cancel_ends_a_wait_from_another_thread(serve, warnings):
    issues = pz_github.read(ISSUES, url=serve(*SMALL_BUDGET), per_page=5)

    def cancel_once_waiting():
        eventually(warnings)
        issues.cancel()

    threading.Thread(target=cancel_once_waiting).start()
    with pytest.raises(pa.ArrowInvalid, match="cancelled"):
        pa.table(issues)
