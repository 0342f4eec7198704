# A table that `needs` kinds may be absent, so its rows are given as SQL, which needs no table.
unit_tests:
  - name: a_job_is_flaky_if_it_passes_later_on_the_same_commit
    model: ci_jobs
    given:
      - &repositories
        input: ref('int_repositories')
        rows: [{repo_id: 1, repo: acme/api}, {repo_id: 2, repo: acme/web}]
      - input: ref('stg_actions_jobs')
        format: csv
        rows: |
          repo_id,workflow_id,id,run_id,run_attempt,name,head_sha,status,conclusion,labels,runner_name,created_at,started_at,completed_at
          1,1,1,10,1,test,a,completed,failure,"[x64, linux]",r,2026-01-01 10:00:00,2026-01-01 10:00:30,2026-01-01 10:08:00
          1,1,2,10,1,lint,a,completed,success,[mac],r,2026-01-01 10:00:00,2026-01-01 10:15:00,2026-01-01 10:30:00
          1,1,3,10,2,test,a,completed,success,[mac],r,2026-01-01 11:00:00,2026-01-01 11:00:00,2026-01-01 11:15:00
          1,1,4,10,2,lint,a,completed,success,[mac],r,2026-01-01 11:00:00,2026-01-01 10:15:00,2026-01-01 10:30:00
          1,1,5,11,1,test,a,completed,timed_out,[mac],r,2026-01-01 12:00:00,2026-01-01 12:00:00,2026-01-01 13:00:00
          1,1,6,12,1,test,b,completed,failure,[mac],r,2026-01-01 09:00:00,2026-01-01 09:00:00,2026-01-01 09:15:00
          1,1,7,12,1,test,b,completed,success,[mac],r,2026-01-01 09:00:00,2026-01-01 09:30:00,2026-01-01 09:45:00
          1,1,8,12,1,ship,b,completed,skipped,[],,2026-01-01 09:00:00,2026-01-01 09:45:00,2026-01-01 09:45:00
          1,1,9,13,1,test,c,completed,cancelled,[mac],,2026-01-01 09:00:00,2026-01-01 09:00:00,2026-01-01 10:00:00
          1,1,10,14,1,test,d,queued,,[mac],,2026-01-01 09:00:00,2026-01-01 09:00:00,
    expect:
      rows:
        - {job_id: 1, runner: "linux,x64", queue_minutes: 0.5, duration_minutes: 7.5, is_failed: true, is_flaky: true}
        - {job_id: 2, runner: mac, queue_minutes: 15, duration_minutes: 15, is_failed: false, is_flaky: false}
        - {job_id: 3, runner: mac, queue_minutes: 0, duration_minutes: 15, is_failed: false, is_flaky: false}
        # 4 only repeats 2. 5 failed after the pass, and 7 is no retry of 6.
        - {job_id: 5, runner: mac, queue_minutes: 0, duration_minutes: 60, is_failed: true, is_flaky: false}
        - {job_id: 6, runner: mac, queue_minutes: 0, duration_minutes: 15, is_failed: true, is_flaky: false}
        - {job_id: 7, runner: mac, queue_minutes: 30, duration_minutes: 15, is_failed: false, is_flaky: false}
        - {job_id: 8, runner: unlabelled, queue_minutes: null, duration_minutes: null, is_failed: null, is_flaky: false}
        - {job_id: 9, runner: mac, queue_minutes: null, duration_minutes: null, is_failed: null, is_flaky: false}
        - {job_id: 10, runner: mac, queue_minutes: null, duration_minutes: null, is_failed: null, is_flaky: false}

  - name: a_run_has_the_times_of_its_last_attempt_and_the_minutes_of_all
    model: ci_runs
    given:
      - *repositories
      - input: ref('freshness')
        rows:
          - {kind: actions/jobs, repo: acme/api, repo_id: 1, state: fresh}
          - {kind: actions/jobs, repo: acme/web, repo_id: 2, state: unread}
      - input: ref('stg_actions_runs')
        format: csv
        rows: |
          repo_id,id,run_attempt,status,conclusion,created_at,run_started_at,updated_at
          1,10,2,completed,success,2026-01-01 10:00:00,2026-01-01 11:00:00,2026-04-01
          1,11,1,completed,startup_failure,2026-01-01 10:00:00,2026-01-01 10:00:00,2026-01-01 10:00:00
          2,12,1,completed,cancelled,2026-01-01 10:00:00,,2026-01-01 10:45:00
          2,13,1,in_progress,,2026-01-01 10:00:00,2026-01-01 10:00:00,2026-01-01 10:45:00
      - input: ref('ci_jobs')
        format: sql
        rows: |
          select 1 as repo_id, 10 as run_id, * from (values
              (1, timestamp '2026-01-01 10:00', timestamp '2026-01-01 10:20', 20, true),
              (2, timestamp '2026-01-01 11:15', timestamp '2026-01-01 11:25', 10, false),
              (2, timestamp '2026-01-01 11:25', timestamp '2026-01-01 11:30', 5, false)
          ) as jobs (attempt, started_at, finished_at, duration_minutes, is_flaky)
    expect:
      rows:
        - {run_id: 10, queue_minutes: 15, duration_minutes: 30, is_failed: false, jobs: 3, job_minutes: 35, is_flaky: true}
        - {run_id: 11, queue_minutes: null, duration_minutes: 0, is_failed: true, jobs: 0, job_minutes: 0, is_flaky: false}
        - {run_id: 12, queue_minutes: null, duration_minutes: 45, is_failed: null, jobs: null, job_minutes: null, is_flaky: null}
        - {run_id: 13, queue_minutes: null, duration_minutes: null, is_failed: null, jobs: null, job_minutes: null, is_flaky: null}

  - name: a_week_of_ci_leaves_cancelled_runs_out_of_its_rate_and_times
    model: weekly_ci
    given:
      - input: ref('ci_runs')
        format: sql
        rows: |
          select 'acme/api' as repo, 1 as repo_id, 7 as workflow_id, ['core'] as owning_teams, * from (values
              (1, 'Old', timestamp '2026-01-05', false, 10, 1, 12),
              (2, 'Old', timestamp '2026-01-06', false, 20, 2, 0),
              (3, 'Old', timestamp '2026-01-07', false, 40, 3, 0),
              (4, 'Old', timestamp '2026-01-08', true, 40, 9, 30),
              (5, 'New', timestamp '2026-01-11 23:59', null, 1, null, 0),
              (6, 'New', timestamp '2026-01-12', null, 1, null, null)
          ) as runs (run_id, workflow, created_at, is_failed, duration_minutes, queue_minutes, job_minutes)
      - input: ref('ci_jobs')
        format: sql
        rows: |
          select 1 as repo_id, * from (values
              (1, 'mac', 4, true), (1, 'linux', 8, false), (4, 'linux', 30, true), (5, 'arm', null, false)
          ) as jobs (run_id, runner, duration_minutes, is_flaky)
    expect:
      rows:
        - {week: "2026-01-05", workflow: New, runs: 5, failures: 1, failure_rate: 0.25, duration_minutes_median: 30,
           duration_minutes_p90: 40, queue_minutes_median: 2.5, job_minutes: 42, flaky_jobs: 2,
           minutes_by_runner: "{linux=38, mac=4}"}
        - {week: "2026-01-12", workflow: New, runs: 1, failures: 0, failure_rate: null, duration_minutes_median: null,
           duration_minutes_p90: null, queue_minutes_median: null, job_minutes: null, flaky_jobs: null,
           minutes_by_runner: null}
