with repos as (
    select *, {{ is_read('actions/jobs', 'repos') }} as has_jobs from {{ ref('int_repositories') }} as repos
),

attempts as (
    select repo_id, run_id as id, attempt as run_attempt, min(started_at) as first_job_at, max(finished_at) as last_job_at
    from {{ ref('ci_jobs') }}
    group by all
),

totals as (
    select repo_id, run_id as id, count(*) as jobs, sum(duration_minutes) as minutes, bool_or(is_flaky) as is_flaky
    from {{ ref('ci_jobs') }}
    group by all
),

runs as (
    select
        *,
        coalesce(run_started_at, created_at) as started_at,
        -- `updated_at` can move long after the end.
        case when status = 'completed' then coalesce(last_job_at, updated_at) end as finished_at
    from {{ ref('stg_actions_runs') }}
    left join attempts using (repo_id, id, run_attempt)
)

select
    repos.repo,
    repo_id,
    id as run_id,
    workflow_id,
    name as workflow,
    event,
    head_branch as branch,
    head_sha,
    actor,
    run_attempt as attempts,
    status,
    conclusion,
    created_at,
    started_at,
    finished_at,
    {{ hours_between('started_at', 'first_job_at') }} * 60 as queue_minutes,
    {{ hours_between('started_at', 'finished_at') }} * 60 as duration_minutes,
    {{ is_failed('conclusion') }} as is_failed,
    coalesce(jobs, if(has_jobs, 0, null)) as jobs,
    coalesce(minutes, if(has_jobs, 0, null)) as job_minutes,
    coalesce(is_flaky, if(has_jobs, false, null)) as is_flaky,
    owning_teams
from runs
left join totals using (repo_id, id)
join repos using (repo_id)
