"""What the tests read, and the libraries that take it."""

import pyarrow as pa
import pz_github

ISSUES = "fixture/repo/issues"
# Two pages of five come before the budget is spent.
SMALL_BUDGET = ("--budget", "2")
# Each is its import, and how it takes `issues`, giving the ids.
CONSUMERS = {
    "pyarrow": ("import pyarrow as pa", "pa.table(issues)['id'].to_pylist()"),
    "polars": ("import polars as pl", "pl.DataFrame(issues)['id'].to_list()"),
    "lazy polars": ("import polars as pl", "list(pl.scan_arrow_c_stream(issues).collect()['id'])"),
    "pandas": ("import pandas as pd", "pd.DataFrame.from_arrow(issues)['id'].tolist()"),
    "duckdb": ("import duckdb", "duckdb.sql('select list(id) from issues').fetchall()[0][0]"),
}


def consume(consumer, issues):
    setup, ids = CONSUMERS[consumer]
    scope = {"issues": issues}
    exec(setup, scope)
    return eval(ids, scope)


def count(entity, **options):
    return len(pa.table(pz_github.read(entity, **options)))
