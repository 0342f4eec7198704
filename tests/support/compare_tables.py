"""Fails unless another project's reader finds at an address what a synced folder holds.

    compare_tables.py deltalake|clickhouse|psql ADDRESS FOLDER

It prints how many tables and rows it compared. Credentials come from the environment.
"""

import io
import json
import os
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def with_deltalake(address, table, schema):
    from deltalake import DeltaTable, QueryBuilder

    delta = DeltaTable(f"{address}/{table}", storage_options={"allow_http": "true"})
    query = QueryBuilder().register("t", delta)
    rows = pa.table(query.execute("select * from t").read_all())
    # Unlike a plain read, a filter trusts the statistics.
    for column in {"updated_at", "repo_id"}.intersection(schema.names):
        values = set(filter(None, rows[column].to_pylist()))
        for bound in (min(values), max(values)) if values else ():
            found = query.execute(f"select 1 from t where {column} = '{bound}'").read_all()
            assert found.num_rows > 0, (table, column)
    return rows.to_pylist()


def with_clickhouse(address, table, _):
    import chdb

    source = f"deltaLakeLocal('{address}/{table}')"
    if address.startswith("s3://"):
        url = address.replace("s3:/", os.environ["AWS_ENDPOINT_URL"])
        keys = "', '".join(os.environ[f"AWS_{it}"] for it in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"))
        source = f"deltaLake('{url}/{table}', '{keys}')"
    # Its own parser, since the kernel is behind every other reader.
    query = f"select * from {source} settings allow_experimental_delta_kernel_rs = 0"
    answer = chdb.query(query, "Parquet").bytes()
    return pq.read_table(io.BytesIO(answer)).to_pylist() if answer else []


def with_psql(address, table, schema):
    query = f"select to_json(t) from github.{table} t"
    lines = subprocess.check_output(["psql", "-XAtc", query, address]).splitlines()
    times = {it.name for it in schema if pa.types.is_timestamp(it.type)}
    return [
        {
            name: it and datetime.fromisoformat(it) if name in times else it
            for name, it in row.items()
        }
        for row in map(json.loads, lines)
    ]


def comparable(value):
    """What is the same whether JSON comes as text or parsed, and with NUL replaced or not."""
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, str):
        try:
            return comparable(json.loads(value))
        except ValueError:
            return "".join("\ufffd" if c == "\0" or "\ud800" <= c <= "\udfff" else c for c in value)
    if isinstance(value, list):
        return tuple(map(comparable, value))
    if isinstance(value, dict):
        return frozenset((name, comparable(it)) for name, it in value.items())
    return value


def main(reader, address, folder):
    tables = rows = 0
    for kind in Path(folder).glob("[a-z]*/"):
        expected = pq.read_table(kind, partitioning=None)
        found = globals()[f"with_{reader}"](address, kind.name.replace("-", "_"), expected.schema)
        found, expected = (Counter(map(comparable, it)) for it in (found, expected.to_pylist()))
        extra, lacking = (
            next(iter(it), frozenset()) for it in (found - expected, expected - found)
        )
        assert found == expected, f"{kind.name}: {set(extra - lacking)} for {set(lacking - extra)}"
        tables, rows = tables + 1, rows + found.total()
    print(tables, rows, flush=True)
    # The readers' threads now and then abort an interpreter that is shutting down.
    os._exit(0)


main(*sys.argv[1:])
