models:
  - name: ci_runs
    description: One row per workflow run, as of its latest attempt.
    config: {meta: {needs: [[actions/runs]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, run_id]}}

  - name: ci_jobs
    description: One row per job that an attempt ran.
    config: {meta: {needs: [[actions/jobs]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, job_id]}}

  - name: weekly_ci
    description: Runs per workflow and week.
    config: {meta: {needs: [[actions/runs]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, week], nullable: [workflow_id]}}
