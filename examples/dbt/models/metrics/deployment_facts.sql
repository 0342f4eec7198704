with outcomes as (
    select repo_id, deployment_id as id, state as outcome, created_at as finished_at
    from {{ ref('stg_deployments_statuses') }}
    where state in ('success', 'failure', 'error')
    qualify row_number() over (partition by repo_id, deployment_id order by created_at, node_id) = 1
),

deployments as (
    select
        *,
        -- A series is a run of failures and the success that ends it.
        count(*) filter (outcome = 'success') over (
            partition by repo_id, environment order by finished_at, id
            rows between unbounded preceding and 1 preceding
        ) as series
    from {{ ref('stg_deployments') }}
    left join outcomes using (repo_id, id)
),

failures as (
    select repo_id, environment, series, min(finished_at) as failing_since
    from deployments
    where outcome in ('failure', 'error')
    group by all
),

-- Numbered merges give each median by position. A join of every deployment with its pulls would
-- grow with their product.
merges as (
    select repo_id, merged_at, row_number() over (partition by repo_id order by merged_at) as place
    from {{ ref('stg_pulls') }}
    where merged_at is not null
),

merged_so_far as (
    select repo_id, merged_at, max(place) as total from merges group by all
),

successes as (
    select
        deployments.repo_id,
        id,
        finished_at,
        coalesce(total, 0) as last_place,
        lag(coalesce(total, 0)) over (partition by deployments.repo_id, environment order by series) + 1
            as first_place
    from (from deployments where outcome = 'success') as deployments
    asof left join merged_so_far
        on merged_so_far.repo_id = deployments.repo_id and merged_at <= finished_at
),

middles as (
    select *, unnest([(first_place + last_place) // 2, (first_place + last_place + 1) // 2]) as place
    from successes
    where first_place <= last_place
),

leads as (
    select repo_id, id, avg({{ hours_between('merged_at', 'finished_at') }}) as lead_hours
    from middles
    join merges using (repo_id, place)
    group by all
)

select
    names.repo,
    repo_id,
    id as deployment_id,
    environment,
    production_environment,
    sha,
    creator,
    created_at,
    finished_at,
    outcome,
    lead_hours,
    case when outcome = 'success' then {{ hours_between('failing_since', 'finished_at') }} end
        as recovery_hours
from deployments
left join failures using (repo_id, environment, series)
left join leads using (repo_id, id)
join {{ ref('stg_repo_names') }} as names using (repo_id)
