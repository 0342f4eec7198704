"""Streams that are dropped, left open at exit, or inherited by a fork."""

import gc
import multiprocessing
import os
import subprocess
from functools import partial
from pathlib import Path

import pyarrow as pa
import pytest
import pz_github
from consumers import ISSUES, SMALL_BUDGET, count
from waiting import PATIENCE_SECONDS, eventually


def native_threads():
    """Through `cat`, which passes over a thread that has just ended."""
    tasks = Path(f"/proc/{os.getpid()}/task").glob("*/comm")
    names = subprocess.run(["cat", *tasks], capture_output=True, text=True).stdout
    return names.split().count("pz-github")


def test_a_stream_outlives_its_read_and_a_dropped_one_leaves_no_thread(serve):
    # Earlier tests leave streams in the cycles of their tracebacks.
    gc.collect()
    read = partial(pz_github.read, ISSUES, url=serve(), per_page=5)
    assert len(pa.RecordBatchReader.from_stream(read()).read_all()) == 27
    batches = pa.RecordBatchReader.from_stream(read())
    batches.read_next_batch()
    assert native_threads() > 0
    del batches
    eventually(lambda: native_threads() == 0)


def test_python_exits_with_streams_half_read(serve, python):
    child = python(f"""
import duckdb, pyarrow as pa
issues = pz_github.read('{ISSUES}', url='{serve(*SMALL_BUDGET)}', per_page=5)
batches = pa.RecordBatchReader.from_stream(issues)
batches.read_next_batch()
# DuckDB reads ahead on threads of its own, into the wait.
others = pz_github.read('{ISSUES}', url='{serve(*SMALL_BUDGET)}', per_page=5)
print(duckdb.sql("select id from others limit 1").fetchall(), flush=True)
""")
    assert "[(10" in child.communicate()[0]
    assert child.returncode == 0


def test_forked_workers_read_and_report_errors(serve):
    url = serve()
    issues = pz_github.read(ISSUES, url=url, per_page=5)
    batches = pa.RecordBatchReader.from_stream(issues)
    first = batches.read_next_batch()

    def in_child():
        with pytest.raises(pa.ArrowInvalid, match="forked"):
            batches.read_next_batch()
        batches.close()
        assert len(pa.table(issues)) == 27

    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=in_child, daemon=True)
    child.start()
    child.join(PATIENCE_SECONDS)
    assert child.exitcode == 0
    with fork.Pool(1) as pool:
        counted = pool.apply_async(count, [ISSUES], {"url": url})
        refused = pool.apply_async(count, [ISSUES], {"url": url, "per_page": 0})
        assert counted.get(PATIENCE_SECONDS) == 27
        with pytest.raises(pz_github.Error, match="per_page"):
            refused.get(PATIENCE_SECONDS)
    assert len(first) + len(batches.read_all()) == 27
