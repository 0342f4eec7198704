select
    repo,
    repo_id,
    environment,
    cast(date_trunc('week', finished_at) as date) as week,
    count(*) as deployments,
    count(*) filter (outcome = 'success') as successes,
    deployments - successes as failures,
    failures / deployments as failure_rate,
    median(lead_hours) as lead_hours_median,
    median(recovery_hours) as recovery_hours_median
from {{ ref('deployment_facts') }}
where outcome is not null
group by repo, repo_id, environment, week
