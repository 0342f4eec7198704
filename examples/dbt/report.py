"""Writes one HTML page of delivery, review, CI and security, by week and team."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from reporting.figures import Figures
from reporting.page import render

PROJECT = Path(__file__).resolve().parent
WEEKS = 26
TABLES = ["pull_facts", "deployment_facts", "ci_runs", "alert_facts", "repository_controls"]


def build(copy: str, now: str | None, home: Path) -> Path:
    """Builds the tables that the page needs. It takes no snapshot."""
    database = home / "github.duckdb"
    variables = {"lake": copy, "database": str(database)} | ({"now": now} if now else {})
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", "run", "--quiet"]
    command += ["--select", *(f"+{table}" for table in TABLES), "--vars", json.dumps(variables)]
    command += ["--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)]
    command += ["--target-path", str(home), "--log-path", str(home)]
    print("Building the tables", file=sys.stderr)
    if subprocess.run(command).returncode:
        sys.exit("The tables could not be built, so no report was written.")
    return database


def page_of(file: Path) -> str:
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False
    }
    try:
        with duckdb.connect(file, read_only=True, config=config) as database:
            return render(Figures(database, WEEKS))
    except duckdb.Error as error:
        sys.exit(f"Cannot read {file}; has `dbt build` of this release finished? {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "source", help="what `pz-github sync` wrote to, or the file that `dbt build` wrote"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default="report.html", help="default: %(default)s"
    )
    parser.add_argument("--now", help="the UTC time to take for the present when reading a copy")
    arguments = parser.parse_args()
    source, output = Path(arguments.source), arguments.output
    is_built = "://" not in arguments.source and source.is_file()
    if is_built and arguments.now:
        parser.error("a built database has its time already; give `now` to dbt instead")
    if output.suffix.lower() not in (".html", ".htm") or not output.parent.is_dir():
        parser.error(f"the output {output} must be an .html file in a folder that exists")

    with TemporaryDirectory() as home:
        page = page_of(source if is_built else build(arguments.source, arguments.now, Path(home)))
    try:
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        sys.exit(f"Cannot write {output}: {error.strerror}")
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
