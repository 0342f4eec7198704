"""The recipes whose programs are too large for every CI run. docs/testing.md has the command."""

import json
import os
import runpy
import subprocess
import sys
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fake_server import TOKEN
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery
from paths import ROOT

EXAMPLES = ROOT / "examples"


def test_airflow_skips_when_behind_and_fails_on_an_error(serve, tmp_path):
    variables = {"api_url": serve(), "target": "fixture/repo", "token": TOKEN, "max_time": "10m"}
    variables |= {"copy": tmp_path / "lake", "cache_dir": tmp_path}
    script = """
import json, runpy, sys
dag = runpy.run_path(sys.argv[1])["github_sync"]()
for task in dag.tasks:
    task.retries = 0
run = dag.test()
print(json.dumps([run.state, {it.task_id: it.state for it in run.get_task_instances()}]))
"""

    def airflow(*arguments, **more):
        settings = {
            f"AIRFLOW_VAR_GITHUB_{name.upper()}": str(it) for name, it in (variables | more).items()
        }
        settings |= {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
        settings |= {"AIRFLOW__CORE__DAGS_FOLDER": str(EXAMPLES / "nightly")}
        return subprocess.check_output(
            [sys.executable, *arguments], env=os.environ | settings, text=True
        )

    def night(**variables):
        printed = airflow("-c", script, EXAMPLES / "nightly/airflow_dag.py", **variables)
        assert TOKEN not in printed
        state, tasks = json.loads(printed.splitlines()[-1])
        return state, tasks["sync"], tasks["require_fresh"]

    airflow("-m", "airflow", "db", "migrate")
    assert night(target="fixture/force-404") == ("failed", "failed", "upstream_failed")
    spent = {"api_url": serve("--budget", "6"), "copy": tmp_path / "behind"}
    assert night(**spent) == ("success", "skipped", "success")
    assert night() == ("success", "success", "success")
    assert pq.read_table(tmp_path / "lake/issues").num_rows == 27


def test_googles_client_asks_to_replace_one_day_of_each_table(tmp_path, stack):
    """Against a stub that records the jobs, and so says nothing of what BigQuery makes of them."""
    jobs, day = [], date(2026, 1, 31)

    class Stub(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            jobs.extend([json.loads(body)] if self.command == "POST" else [])
            answer = json.dumps(jobs[-1] | {"status": {"state": "DONE"}}).encode()
            self.send_response(200)
            self.send_header("Location", f"{url}/upload")
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        do_POST = do_PUT = answer

    server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Stub))
    Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    url = f"http://127.0.0.1:{server.server_port}"
    client = bigquery.Client("p", AnonymousCredentials(), client_options={"api_endpoint": url})
    recipe = runpy.run_path(EXAMPLES / "warehouse/to_bigquery.py")
    for table in recipe["TABLES"]:
        with pytest.raises(SystemExit, match="nothing was loaded"):
            recipe["load"](client, tmp_path, "p.etl", day)
        (tmp_path / table).mkdir()
        pq.write_table(pa.table({"snapshot_date": [day]}), tmp_path / table / f"{day}.parquet")
    recipe["load"](client, tmp_path, "p.etl", day)

    loads = [job["configuration"]["load"] for job in jobs]
    assert [it["destinationTable"]["tableId"] for it in loads] == [
        f"{it}$20260131" for it in recipe["TABLES"]
    ]
    for load in loads:
        assert load["writeDisposition"] == "WRITE_TRUNCATE"
        assert load["timePartitioning"] == {"type": "DAY", "field": "snapshot_date"}
        assert load["parquetOptions"] == {"enableListInference": True}
