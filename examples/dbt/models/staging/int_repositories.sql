-- What the tables of CI, alerts and access say of a repository.
with names as (
    select repo_id, repo, 0 as rank from {{ ref('stg_repo_names') }}
    {%- for kind in ['actions_runs', 'actions_jobs', 'dependabot_alerts', 'code_scanning_alerts',
                     'secret_scanning_alerts', 'collaborators', 'teams'] %}
    union
    select repo_id, repo, 1 from {{ ref('stg_' ~ kind) }}
    {%- endfor %}
),

repos as (
    select repo_id, first(repo order by rank, repo) as repo from names group by repo_id
),

owners as (
    select repo_id, list(slug order by slug) as slugs
    from {{ ref('stg_teams') }}
    where permission not in ('pull', 'triage')
    group by repo_id
)

select
    repo,
    repo_id,
    lower(split_part(repo, '/', 1)) as owner,
    coalesce(slugs, if({{ is_read('teams', 'repos') }}, [], null)) as owning_teams
from repos
left join owners using (repo_id)
