"""Prints the SQL that replaces ClickHouse's database `github` with a synced folder's tables.

    python to_clickhouse.py /var/lib/clickhouse/user_files/lake | clickhouse client

The server reads the files itself, so the folder must be under its `user_files_path`. Run it after
a sync. Each table is swapped in whole, so a query needs no FINAL and sees no half load.
"""

import sys
from pathlib import Path


def quoted(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def main(lake: Path) -> None:
    tables = sorted(it.parent for it in lake.resolve().glob("*/schema.parquet"))
    if not tables:
        sys.exit(f"{lake} is no synced folder; make one with `pz-github sync --to {lake}`")
    print("CREATE DATABASE IF NOT EXISTS github;")
    for folder in tables:
        name = quoted(folder.name.replace("-", "_"), "`")
        files = quoted(f"{folder}/**/*.parquet", "'")
        # The files come by repository and number, which is all the order that such a table needs.
        print(f"CREATE OR REPLACE TABLE github.{name} ENGINE = MergeTree ORDER BY tuple()")
        print(f"AS SELECT * FROM file({files}, Parquet);")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
