"""Syncs an organisation every night, in Airflow 3.

Install the wheel on the workers, and set the variables `github_token`, `github_target` (such as
`acme/*`), `github_copy` and `github_cache_dir`. Folders must be on a disk that every worker has.
"""

from datetime import timedelta

import pz_github
from airflow.sdk import Variable, dag, task
from airflow.sdk.exceptions import AirflowSkipException


@dag(schedule="17 2 * * *", catchup=False, max_active_runs=1)
def github_sync() -> None:
    @task(retries=2, execution_timeout=timedelta(hours=5.5))
    def sync() -> None:
        report = pz_github.sync(
            Variable.get("github_target"),
            to=Variable.get("github_copy"),
            max_time=Variable.get("github_max_time", "5h"),
            url=Variable.get("github_api_url", "https://api.github.com"),
            token=Variable.get("github_token"),
            cache_dir=Variable.get("github_cache_dir"),
        )
        if report.state == "behind":
            # No failure, and no reason for a retry. Tasks that build on the copy wait a night.
            raise AirflowSkipException("the copy is behind, and the next run goes on")

    @task(trigger_rule="none_failed")
    def require_fresh() -> None:
        status = pz_github.status(Variable.get("github_copy"), max_age="72h")
        if stale := [it.kind for it in status.problems if it.problem == "stale"]:
            raise RuntimeError(f"behind for three days: {', '.join(stale)}")

    sync() >> require_fresh()


github_sync()
