"""`examples/dbt`, run in this process: starting dbt and parsing cost more than a small build."""

import json
from contextlib import chdir
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from paths import ROOT

PROJECT = ROOT / "examples/dbt"
# dbt parses a database's name into every model, so all have this one, each in its own folder.
DATABASE = "github.duckdb"


class DbtError(Exception):
    pass


class DbtProject:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.runner = dbtRunner()
        self.runner = dbtRunner(manifest=self.invoke("parse", home))

    def invoke(self, command: str, folder: Path, **variables: Any) -> Any:
        """Runs a command on the database in `folder`. A warning fails it too."""
        folder.mkdir(exist_ok=True)
        variables["database"] = folder / DATABASE
        # It also undoes any change of folder that dbt makes.
        with chdir(self.home):
            outcome = self.runner.invoke(
                [
                    *command.split(),
                    *("--vars", json.dumps(variables, default=str)),
                    *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)),
                    *("--target-path", str(self.home / "target"), "--log-path", str(self.home)),
                    *("--log-level", "none", "--log-level-file", "none"),
                    *("--warn-error", "--no-write-json"),
                ]
            )
        DuckDBConnectionManager.close_all_connections()
        if not outcome.success:
            results = getattr(outcome.result, "results", [])
            failed = [it for it in results if it.status in ("error", "fail")]
            raise DbtError(
                outcome.exception or "\n".join(f"{it.node.name}: {it.message}" for it in failed)
            )
        return outcome.result
