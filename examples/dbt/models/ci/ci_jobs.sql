with jobs as (
    select
        *,
        -- GitHub gives a start also to a job that is waiting, or that never got a runner.
        (status = 'in_progress' or status = 'completed' and conclusion <> 'skipped')
            and not (conclusion is not distinct from 'cancelled' and coalesce(runner_name, '') = '') as has_run,
        {{ is_failed('conclusion') }} as is_failed
    from {{ ref('stg_actions_jobs') }}
    -- An attempt that repeats only some jobs lists the others again, with new ids and their old times.
    qualify completed_at is null
        or run_attempt = min(run_attempt) over (partition by repo_id, run_id, name, started_at, completed_at)
),

last_passes as (
    select
        repo_id, workflow_id, name, head_sha,
        max((started_at, run_id, run_attempt)) as pass
    from jobs
    where not is_failed
    group by all
)

select
    repos.repo,
    repo_id,
    id as job_id,
    run_id,
    run_attempt as attempt,
    workflow_id,
    workflow_name as workflow,
    name as job,
    head_branch as branch,
    head_sha,
    coalesce(nullif(array_to_string(list_sort(labels), ','), ''), 'unlabelled') as runner,
    status,
    conclusion,
    created_at,
    if(has_run, started_at, null) as started_at,
    completed_at as finished_at,
    if(has_run, {{ hours_between('created_at', 'started_at') }} * 60, null) as queue_minutes,
    if(has_run, {{ hours_between('started_at', 'completed_at') }} * 60, null) as duration_minutes,
    is_failed,
    -- Jobs of one attempt can share a name, and are no retries of each other.
    coalesce(is_failed and pass[1] >= completed_at and (pass[2], pass[3]) <> (run_id, run_attempt), false)
        as is_flaky,
    owning_teams
from jobs
left join last_passes using (repo_id, workflow_id, name, head_sha)
join {{ ref('int_repositories') }} as repos using (repo_id)
