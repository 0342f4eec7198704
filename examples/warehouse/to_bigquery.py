"""Loads one day of the four snapshot tables into BigQuery, in place of what that day had.

    pip install google-cloud-bigquery
    python to_bigquery.py ../dbt/export my-project.github_etl 2026-01-31

The dataset must exist. Each table is replaced in one step; after a failure, run it again.
"""

import sys
from datetime import date
from pathlib import Path

from google.cloud import bigquery

TABLES = ["pull_requests", "commits", "reviewers", "comments"]


def load(client: bigquery.Client, export: Path, dataset: str, day: date) -> None:
    files = {table: export / table / f"{day}.parquet" for table in TABLES}
    if missing := [file for file in files.values() if not file.is_file()]:
        sys.exit(f"{missing[0]} is missing, so nothing was loaded; run dbt for that day")
    config = bigquery.LoadJobConfig(
        source_format="PARQUET",
        write_disposition="WRITE_TRUNCATE",
        time_partitioning=bigquery.TimePartitioning(field="snapshot_date"),
        parquet_options=bigquery.ParquetOptions.from_api_repr({"enableListInference": True}),
    )
    for table, file in files.items():
        # Without the day after the $, this would replace the whole table.
        partition = f"{dataset}.{table}${day:%Y%m%d}"
        with file.open("rb") as rows:
            job = client.load_table_from_file(rows, partition, job_config=config)
        job.result(timeout=1800)
        print(f"{partition}: {job.output_rows} rows")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [export, dataset, day]:
            load(bigquery.Client(), Path(export), dataset, date.fromisoformat(day))
        case _:
            sys.exit(__doc__)
