with runs as (
    select *, {{ week_of('created_at') }} as week from {{ ref('ci_runs') }}
),

runners as (
    select
        repo_id, runs.workflow_id, week, runner,
        sum(jobs.duration_minutes) as minutes,
        count(*) filter (jobs.is_flaky) as flaky_jobs
    from {{ ref('ci_jobs') }} as jobs
    join runs using (repo_id, run_id)
    where jobs.duration_minutes is not null
    group by all
),

jobs as (
    select
        repo_id, workflow_id, week,
        sum(flaky_jobs)::bigint as flaky_jobs,
        map_from_entries(list((runner, minutes) order by runner)) as minutes_by_runner
    from runners
    group by all
),

weeks as (
    select
        repo,
        repo_id,
        workflow_id,
        arg_max(workflow, created_at) as workflow,
        week,
        count(*) as runs,
        count(*) filter (not is_failed) as successes,
        count(*) filter (is_failed) as failures,
        failures / nullif(successes + failures, 0) as failure_rate,
        median(duration_minutes) filter (is_failed is not null) as duration_minutes_median,
        quantile_cont(duration_minutes, 0.9) filter (is_failed is not null) as duration_minutes_p90,
        median(queue_minutes) as queue_minutes_median,
        sum(job_minutes) as job_minutes,
        owning_teams
    from runs
    group by repo, repo_id, workflow_id, week, owning_teams
)

select
    weeks.* exclude (owning_teams),
    minutes_by_runner,
    coalesce(flaky_jobs, if(job_minutes is null, null, 0)) as flaky_jobs,
    owning_teams
from weeks
left join jobs using (repo_id, workflow_id, week)
