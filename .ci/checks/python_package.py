"""The installed `pz_github`, under pyarrow, Polars, pandas and DuckDB.

Usage: python_package.py FAKE_GITHUB
"""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
import unittest
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.request import urlopen

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pz_github
from fake_server import TOKEN, serving

ISSUES = "fixture/repo/issues"
# Two pages of five come before the budget is spent.
SMALL_BUDGET = ("--budget", "2")
PATIENCE_SECONDS = 60
# Each is its import, and how it takes `issues`, giving the ids.
CONSUMERS = {
    "pyarrow": ("import pyarrow as pa", "pa.table(issues)['id'].to_pylist()"),
    "polars": ("import polars as pl", "pl.DataFrame(issues)['id'].to_list()"),
    "lazy polars": ("import polars as pl", "list(pl.scan_arrow_c_stream(issues).collect()['id'])"),
    "pandas": ("import pandas as pd", "pd.DataFrame.from_arrow(issues)['id'].tolist()"),
    "duckdb": ("import duckdb", "duckdb.sql('select list(id) from issues').fetchall()[0][0]"),
}


def consume(consumer: str, issues: pz_github.Read) -> Any:
    scope = {"pa": pa, "pl": pl, "pd": pd, "duckdb": duckdb, "issues": issues}
    return eval(CONSUMERS[consumer][1], scope)


def count(entity: str, **options: Any) -> int:
    return len(pa.table(pz_github.read(entity, **options)))


def native_threads() -> int:
    """Through `cat`, which passes over a thread that has just ended."""
    tasks = Path(f"/proc/{os.getpid()}/task").glob("*/comm")
    names = subprocess.run(["cat", *tasks], capture_output=True, text=True).stdout
    return names.split().count("pz-github")


class Check(unittest.TestCase):
    def serve(self, *arguments: str) -> str:
        return self.enterContext(serving(Path(sys.argv[1]), *arguments))

    def eventually(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def python(self, program: str) -> subprocess.Popen[str]:
        child = subprocess.Popen(
            [sys.executable, "-c", f"import pz_github\n{program}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A job in the background of a shell inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(child)
        self.addCleanup(child.kill)
        watchdog = threading.Timer(PATIENCE_SECONDS, child.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        return child


class Consumers(Check):
    def test_each_gets_all_rows_each_time(self) -> None:
        issues = pz_github.read(ISSUES, url=self.serve(), per_page=5)
        expected = consume("pyarrow", issues)
        self.assertEqual((len(set(expected)), min(expected)), (27, 1000))
        for consumer in CONSUMERS:
            with self.subTest(consumer):
                self.assertCountEqual(consume(consumer, issues), expected)
        joined = duckdb.execute("select count(*) from issues a join issues b using (id)")
        self.assertEqual(joined.fetchall(), [(27,)])

    def test_each_raises_our_message_when_a_read_fails_midway(self) -> None:
        for consumer in CONSUMERS:
            with self.subTest(consumer):
                url = self.serve(*SMALL_BUDGET)
                issues = pz_github.read(ISSUES, url=url, per_page=5, max_wait_seconds=0, feed=True)
                with self.assertRaisesRegex(Exception, f"github: reading {ISSUES}.*rate limit"):
                    consume(consumer, issues)
                with self.assertRaisesRegex(pz_github.Error, "not been read to its end"):
                    _ = issues.feed_token

    def test_each_takes_a_feed_and_leaves_its_token(self) -> None:
        read = partial(pz_github.read, ISSUES, url=self.serve(), feed=True, per_page=5)
        for consumer in CONSUMERS:
            with self.subTest(consumer):
                first = read(max_requests=3)
                ids = consume(consumer, first)
                self.assertEqual((first.caught_up, first.stats["rows"]), (False, len(ids)))
                rest = read(prior_token=first.feed_token)
                later_ids = consume(consumer, rest)
                self.assertTrue(rest.caught_up)
                self.assertLess(max(len(ids), len(later_ids)), 27)
                self.assertEqual(len({*ids, *later_ids}), 27)

    def test_a_feed_that_was_read_twice_gives_no_token(self) -> None:
        feed = pz_github.read(ISSUES, url=self.serve(), feed=True)
        self.assertEqual(pa.table(feed), pa.table(feed))
        with self.assertRaisesRegex(pz_github.Error, "more than once"):
            _ = feed.feed_token

    def test_a_failure_repeats_and_its_class_says_whether_to_try_again(self) -> None:
        url = self.serve()
        for status, kind in [(404, pa.ArrowInvalid), (429, OSError)]:
            read = pz_github.read(f"fixture/force-{status}/issues", url=url, max_wait_seconds=0)
            batches = pa.RecordBatchReader.from_stream(read)
            for _ in range(2):
                self.assertRaisesRegex(kind, f"HTTP {status}", batches.read_next_batch)


class Interrupts(Check):
    def waiting(self, program: str) -> tuple[subprocess.Popen[str], IO[str]]:
        """The program and its output, once it has spent its budget on `issues`."""
        url = self.serve(*SMALL_BUDGET)
        read = f"issues = pz_github.read('{ISSUES}', url='{url}', per_page=5)"
        child = self.python(f"{read}\n{program}")
        self.eventually(lambda: json.load(urlopen(f"{url}/rate_limit"))["rate"]["remaining"] == 0)
        assert child.stdout
        return child, child.stdout

    def test_ctrl_c_ends_a_rate_limit_wait_in_each(self) -> None:
        for consumer, (setup, ids) in CONSUMERS.items():
            with self.subTest(consumer):
                child, output = self.waiting(f"{setup}\nprint('ids', {ids})")
                # That one holds the GIL, so nothing is logged until it returns.
                if consumer != "lazy polars":
                    self.assertRegex(output.readline(), r"rate limit.*; waiting \d+ s")
                child.send_signal(signal.SIGINT)
                printed = output.read()
                self.assertIn(child.wait(), [-signal.SIGINT, 1], printed)
                self.assertIn("KeyboardInterrupt", printed)
                self.assertNotRegex(printed, r"ids \[|Exception ignored|lost sys.stderr")

    def test_ctrl_c_is_a_keyboard_interrupt_whoever_else_sets_a_handler(self) -> None:
        child, output = self.waiting("""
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
            self.assertIn("waiting", output.readline())
            child.send_signal(signal.SIGINT)
            self.assertEqual(output.readline(), "interrupted\n")
        self.assertEqual(child.wait(), 0)

    def test_ctrl_c_between_two_batches_is_not_lost(self) -> None:
        child = self.python(f"""
import pyarrow as pa, signal
signal.signal(signal.SIGINT, lambda *_: print("the host's handler"))
issues = pz_github.read('{ISSUES}', url='{self.serve()}', per_page=5)
batches = pa.RecordBatchReader.from_stream(issues)
batches.read_next_batch()
signal.raise_signal(signal.SIGINT)
print(len(pa.table(issues)), flush=True)
batches.read_all()
""")
        self.assertRegex(child.communicate()[0], r"(?s)^the host's handler\n27\n.*cancelled\n$")

    def test_cancel_ends_a_wait_from_another_thread(self) -> None:
        issues = pz_github.read(ISSUES, url=self.serve(*SMALL_BUDGET), per_page=5)

        def cancel_once_waiting() -> None:
            self.eventually(lambda: logs.output)
            issues.cancel()

        with self.assertLogs("pz_github", "WARNING") as logs:
            threading.Thread(target=cancel_once_waiting).start()
            self.assertRaisesRegex(pa.ArrowInvalid, "cancelled", pa.table, issues)


class Lifetimes(Check):
    def test_a_stream_outlives_its_read_and_a_dropped_one_leaves_no_thread(self) -> None:
        read = partial(pz_github.read, ISSUES, url=self.serve(), per_page=5)
        self.assertEqual(len(pa.RecordBatchReader.from_stream(read()).read_all()), 27)
        batches = pa.RecordBatchReader.from_stream(read())
        batches.read_next_batch()
        self.assertGreater(native_threads(), 0)
        del batches
        self.eventually(lambda: native_threads() == 0)

    def test_python_exits_with_streams_half_read(self) -> None:
        child = self.python(f"""
import duckdb, pyarrow as pa
issues = pz_github.read('{ISSUES}', url='{self.serve(*SMALL_BUDGET)}', per_page=5)
batches = pa.RecordBatchReader.from_stream(issues)
batches.read_next_batch()
# DuckDB reads ahead on threads of its own, into the wait.
others = pz_github.read('{ISSUES}', url='{self.serve(*SMALL_BUDGET)}', per_page=5)
print(duckdb.sql("select id from others limit 1").fetchall(), flush=True)
""")
        self.assertIn("[(10", child.communicate()[0])
        self.assertEqual(child.returncode, 0)

    def test_forked_workers_read_and_report_errors(self) -> None:
        url = self.serve()
        issues = pz_github.read(ISSUES, url=url, per_page=5)
        batches = pa.RecordBatchReader.from_stream(issues)
        first = batches.read_next_batch()

        def in_child() -> None:
            self.assertRaisesRegex(pa.ArrowInvalid, "forked", batches.read_next_batch)
            batches.close()
            self.assertEqual(len(pa.table(issues)), 27)

        fork = multiprocessing.get_context("fork")
        child = fork.Process(target=in_child, daemon=True)
        child.start()
        child.join(PATIENCE_SECONDS)
        self.assertEqual(child.exitcode, 0)
        with fork.Pool(1) as pool:
            counted = pool.apply_async(count, [ISSUES], {"url": url})
            refused = pool.apply_async(count, [ISSUES], {"url": url, "per_page": 0})
            self.assertEqual(counted.get(PATIENCE_SECONDS), 27)
            self.assertRaisesRegex(pz_github.Error, "per_page", refused.get, PATIENCE_SECONDS)
        self.assertEqual(len(first) + len(batches.read_all()), 27)


class Options(Check):
    def test_values_work_as_python_writes_them(self) -> None:
        url = self.serve("--generate-org", "acme=3")
        expected = count(ISSUES, url=url, start_date="2026-01-20")
        self.assertTrue(0 < expected < 27)
        in_paris = datetime(2026, 1, 20, 1, tzinfo=timezone(timedelta(hours=1)))
        naive, in_pandas = datetime(2026, 1, 20), pd.Timestamp("2026-01-20", tz=UTC)
        for start in [date(2026, 1, 20), in_paris, naive, in_pandas]:
            self.assertEqual(count(ISSUES, url=url, start_date=start), expected)

        folder = Path(self.enterContext(TemporaryDirectory()))
        connection: dict[str, Any] = {"url": url, "token": f"{TOKEN}\n", "cache_dir": folder}
        for repos in [["repo-1", "repo-3"], {"repo-1", "repo-3"}, "repo-1, repo-3"]:
            read = pz_github.read(
                "acme/*/issues",
                repos=repos,
                columns=("repo", "id"),
                forks=True,
                timeout_seconds=30.0,
                ref=None,
                **connection,
            )
            table = pa.table(read)
            self.assertEqual(table.column_names, ["repo", "id"])
            self.assertEqual(set(table["repo"].to_pylist()), {"acme/repo-1", "acme/repo-3"})
        self.assertEqual(count(ISSUES, limit=7, **connection), 7)

    def test_a_wrong_one_is_refused_at_once_with_the_fix(self) -> None:
        url = self.serve()
        wrong: list[tuple[str, dict[str, Any], str]] = [
            (ISSUES, {"per_page": 0}, "'per_page' must be between 1 and 100"),
            (ISSUES, {"limit": -1}, "'limit' must be an integer of at least 0"),
            (ISSUES, {"tokn": TOKEN}, "did you mean 'token'"),
            (ISSUES, {"start_dat": "2026"}, "did you mean 'start_date'"),
            (ISSUES, {"token": f"{TOKEN}\0x"}, "'token'"),
            (ISSUES, {"driver": "other"}, "unknown read option 'driver'"),
            (ISSUES, {"feed": True, "prior_token": "1.damaged"}, "token"),
            ("fixture/repo/isues", {}, "did you mean 'issues'"),
            (f"SELECT * FROM '{ISSUES}'", {}, f"write only the entity, as in {ISSUES},"),
        ]
        for entity, options, message in wrong:
            with self.subTest(message):
                with self.assertRaisesRegex(pz_github.Error, f"^github: .*{message}") as raised:
                    pz_github.read(entity, url=url, **options)
                self.assertNotIn(TOKEN, "".join(traceback.format_exception(raised.exception)))

    def test_a_warning_is_logged_once(self) -> None:
        url = self.serve("--generate-org", "acme=1")
        read = pz_github.read("acme/*/issues", url=url, repos=["repo-1", "100%s"])
        with self.assertLogs("pz_github", "WARNING") as logs:
            self.assertEqual(len(pa.table(read)), read.stats["rows"])
        [line] = logs.output
        self.assertIn("100%s", line)

    def test_partitions_cover_a_wildcard_and_hold_no_credential(self) -> None:
        connection = {"url": self.serve("--generate-org", "acme=5"), "token": TOKEN}
        parts = pz_github.plan("acme/*/pulls", max_partitions=3, columns=["id"], **connection)
        reads = [pz_github.read_partition(part, **connection) for part in parts]
        whole = pz_github.read("acme/*/pulls", columns=["id"], **connection)
        self.assertEqual(len(parts), 3)
        self.assertEqual(
            pa.concat_tables(map(pa.table, reads)).sort_by("id"), pa.table(whole).sort_by("id")
        )
        self.assertNotIn(TOKEN, repr([parts, reads, whole, vars(whole)]))
        with self.assertRaisesRegex(pz_github.Error, "give them when planning"):
            pz_github.read_partition(parts[0], limit=1, **connection)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
