-- Under pz, a row keeps the name that its repository had when the row was last read.
{% set dated_by = {
    'issues': 'updated_at', 'issues_comments': 'updated_at', 'issues_timeline': 'issue_updated_at',
    'pulls': 'updated_at', 'pulls_stats': 'updated_at', 'pulls_comments': 'updated_at',
    'pulls_reviews': 'pull_updated_at', 'pulls_conversation': 'pull_updated_at',
    'pulls_commits': 'pull_updated_at', 'pulls_commits_files': 'pull_updated_at',
    'pulls_timeline': 'pull_updated_at', 'git_commits': 'committed_at', 'deployments': 'updated_at'
} %}

with names as (
    -- These two kinds are read whole in every run.
    select id as repo_id, full_name as repo, 2 as rank, null::timestamp as seen_at
    from {{ ref('stg_repos') }}
    union all
    select distinct repo_id, repo, 1, null from {{ ref('stg_branches') }}
    {%- for kind, time in dated_by.items() %}
    union all
    select repo_id, repo, 0, max({{ time }}) from {{ ref('stg_' ~ kind) }} group by repo_id, repo
    {%- endfor %}
)

select repo_id, first(repo order by rank desc, seen_at desc nulls last, repo) as repo
from names
group by repo_id
