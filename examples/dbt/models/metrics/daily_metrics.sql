with happenings as (
    select repo, repo_id, created_at as happened_at, 'issues_opened' as what, days_open
    from {{ ref('issue_facts') }}
    union all
    select repo, repo_id, closed_at, 'issues_closed', null from {{ ref('issue_facts') }}
    union all
    select repo, repo_id, created_at, 'pulls_opened', days_open from {{ ref('pull_facts') }}
    union all
    select repo, repo_id, merged_at, 'pulls_merged', null from {{ ref('pull_facts') }}
    union all
    select repo, repo_id, closed_at, 'pulls_closed_unmerged', null
    from {{ ref('pull_facts') }}
    where merged_at is null
),

periods as (
    select
        repo,
        repo_id,
        cast(happened_at as date) as day,
        {%- for count in metric_counts() %}
        count(*) filter (what = '{{ count }}') as {{ count }},
        {%- endfor %}
        {%- for item in ['issue', 'pull'] %}
        sum(days_open) filter (what = '{{ item }}s_opened') as {{ item }}_days_open_sum,
        max(days_open) filter (what = '{{ item }}s_opened') as {{ item }}_days_open_max,
        {%- endfor %}
    from happenings
    where happened_at is not null
    group by all
)

{{ with_review_wait('periods', 'day') }}
