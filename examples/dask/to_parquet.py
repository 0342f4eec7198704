"""Reads all repositories of an owner on a Dask cluster, into one Parquet file for each partition.

Every process signs in with its own GITHUB_TOKEN and GITHUB_API_URL, so no credential crosses the
cluster's network. The workers need pz-github and pyarrow, and must all reach the folder.
"""

import argparse
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pz_github
from distributed import Client

ROWS_IN_A_GROUP = 50_000


def own_connection() -> dict[str, str | None]:
    return {"token": os.environ.get("GITHUB_TOKEN"), "url": os.environ.get("GITHUB_API_URL")}


def write(partition: bytes, file: Path) -> dict[str, int]:
    read = pz_github.read_partition(partition, **own_connection())
    batches = pa.RecordBatchReader.from_stream(read)
    # Dask runs a task again if its worker dies, so a file gets its name only once it is whole.
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    with pq.ParquetWriter(draft, batches.schema) as writer:
        group: list[pa.RecordBatch] = []
        for batch in batches:
            group.append(batch)
            if sum(map(len, group)) >= ROWS_IN_A_GROUP:
                writer.write_table(pa.Table.from_batches(group))
                group.clear()
        writer.write_table(pa.Table.from_batches(group, batches.schema))
    draft.replace(file)
    return read.stats


def connect(scheduler: str | None) -> Client:
    if scheduler:
        return Client(scheduler)
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entity", help="such as 'acme/*/commits/files'")
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--scheduler", help="its address; by default, two local processes")
    parser.add_argument("--partitions", type=int, default=16, help="the most files to write")
    given = parser.parse_args()
    folder = given.folder.resolve()
    if folder.exists():
        parser.error(f"{folder} exists, and its files would mix with this run's")

    partitions = pz_github.plan(given.entity, max_partitions=given.partitions, **own_connection())
    files = [folder / f"part-{number:04}.parquet" for number in range(len(partitions))]
    folder.mkdir(parents=True)
    with connect(given.scheduler) as cluster:
        stats = cluster.gather(cluster.map(write, partitions, files))

    rows, skipped = (sum(part[name] for part in stats) for name in ("rows", "skipped"))
    print(f"{rows} rows in {len(files)} files; {skipped} repositories skipped")
    # One read fails if all repositories are refused. A partition cannot know how the others fare.
    if skipped and not rows:
        raise SystemExit("nothing could be read; the workers' logs say why")
    (folder / "_SUCCESS").touch()


if __name__ == "__main__":
    main()
