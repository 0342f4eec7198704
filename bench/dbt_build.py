"""Times `dbt build` of examples/dbt over many copies of a synced folder, and prints Markdown.

Run it with the Python of the environment that `cargo xtask models` makes, on the folder it syncs.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import time
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

PROJECT = Path(__file__).resolve().parents[1] / "examples/dbt"
KINDS = (PROJECT / "kinds.txt").read_text().strip().replace("/", "_").split(",")
# A copy's rows get keys of their own, and bodies as long as real ones, which do not compress away.
SHIFTS = {
    **dict.fromkeys(["id", "deployment_id"], "{} + copy * 10000000000000"),
    **dict.fromkeys(["number", "pull_number", "issue_number"], "({} + copy * 10000)::integer"),
    **dict.fromkeys(["sha", "node_id"], "sha1({} || copy)"),
    "body": "{} || repeat(sha256(id::text || copy), 8)",
}
RENAMES = {"repo_id": "{} + copy * 1000000000", "repo": "{} || '-' || copy"}
REPOSITORY_RENAMES = {"id": RENAMES["repo_id"], "full_name": RENAMES["repo"]}
OF_THE_OWNER = {"members", "issue-fields"}
OF_A_REPOSITORY = {"repos", "teams", "branches", "commits_authors"}
# It would be drawn among the rows of the table.
NO_PROGRESS_BAR = "set enable_progress_bar = false"


def copies_of(database: duckdb.DuckDBPyConnection, kind: Path, copies: int, spread: bool) -> str:
    """The query of a kind's copies: in new repositories if `spread`, or else in the same."""
    files = str(kind / "**/*.parquet")
    database.read_parquet(files, filename=True, hive_partitioning=False).to_view("original")
    if kind.name in OF_THE_OWNER or (kind.name in OF_A_REPOSITORY and not spread):
        copies = 1
    changes = REPOSITORY_RENAMES if kind.name == "repos" else SHIFTS | (RENAMES if spread else {})
    columns = [
        changes.get(name, "{}").format(f'"{name}"') + f' as "{name}"'
        for name in database.table("original").columns
        if name != "filename"
    ]
    return f"""
        select {", ".join(columns)}, hash(filename, copy) as file
        from original, range({copies}) as copies (copy)
    """


def write_lake(sample: Path, copies: int, lake: Path) -> None:
    """Many small repositories, with as many files as a sync would give them."""
    with duckdb.connect() as database:
        database.execute(NO_PROGRESS_BAR)
        for schema in (sample / kind / "schema.parquet" for kind in KINDS):
            folder = lake / schema.parent.name
            folder.mkdir(parents=True)
            rows = database.sql(copies_of(database, schema.parent, copies, spread=True))
            rows.order("file").to_parquet(str(folder), partition_by=["file"])
            shutil.copy(schema, folder)
    shutil.copy(sample / "pz-github.json", lake)


def write_warehouse(sample: Path, copies: int, warehouse: Path) -> None:
    """A few large repositories, in which a join that grows with a product would show."""
    with duckdb.connect(warehouse) as database:
        database.execute(NO_PROGRESS_BAR)
        for schema in (sample / kind / "schema.parquet" for kind in KINDS):
            rows = database.sql(copies_of(database, schema.parent, copies, spread=False))
            rows.select("* exclude (file)").to_table(schema.parent.name.replace("-", "_"))
        database.execute("drop view original")


def measure(source: str, home: Path) -> str:
    """One first build, with its start-up, all tests and the export, as the cells of a row."""
    database = home / "github.duckdb"
    variables = json.dumps({source: str(home / source), "database": str(database)})
    command = [str(Path(sys.executable).with_name("dbt")), "build", "--quiet", "--warn-error"]
    command += ["--vars", variables, "--target-path", str(home / "dbt"), "--log-path", str(home)]
    started = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=PROJECT).pid, 0)
    seconds = time.monotonic() - started
    if status:
        sys.exit("dbt build failed")
    with duckdb.connect(database, read_only=True) as built:
        [(pulls, repositories, snapshot)] = built.sql("""
            select count(*), count(distinct repo_id), (select sum(row_count) from snapshot_log)
            from pull_facts
        """).fetchall()
    return (
        f"{pulls} | {repositories} | {snapshot} | {seconds:.1f} s"
        f" | {usage.ru_utime + usage.ru_stime:.1f} s | {usage.ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    writers = {"lake": write_lake, "warehouse": write_warehouse}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path, help="the folder to copy, such as target/models/lake")
    parser.add_argument("--pulls", type=int, nargs="+", default=[10_000, 100_000], help="at least")
    parser.add_argument("--sources", nargs="+", choices=writers, default=writers)
    arguments = parser.parse_args()
    if not any(arguments.sample.glob("pulls/*/*.parquet")):
        parser.error(f"{arguments.sample} holds no pulls; `cargo xtask models` syncs such a folder")
    [(pulls,)] = duckdb.read_parquet(f"{arguments.sample}/pulls/**/*.parquet").count("*").fetchall()

    print("| Source | Pulls | Repositories | Snapshot rows | Time | CPU time | Peak memory |")
    print("| --- " * 7 + "|", flush=True)
    for source in arguments.sources:
        for wanted in arguments.pulls:
            with TemporaryDirectory() as folder:
                home, copies = Path(folder), math.ceil(wanted / pulls)
                # A child's peak memory starts at its parent's, so this process stays small.
                with get_context("spawn").Pool(1) as writer:
                    writer.apply(writers[source], (arguments.sample, copies, home / source))
                print(f"| `{source}` | {measure(source, home)} |", flush=True)


if __name__ == "__main__":
    main()
