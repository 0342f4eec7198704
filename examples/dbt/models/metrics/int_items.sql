{{ config(schema='staging') }}

-- What issue_facts and pull_facts have in common.
{%- set shared = 'repo_id, number, title, state, author, author_id, labels, assignees, milestone,
        created_at, updated_at, closed_at, html_url, author_type' %}

with items as (
    select 'issue' as item_type, {{ shared }} from {{ ref('stg_issues') }}
    union all
    select 'pull', {{ shared }} from {{ ref('stg_pulls') }}
),

events as (
    select item_type, repo_id, number, created_at, event = 'reopened' as is_open
    from {{ ref('stg_timeline') }}
    where event in ('closed', 'reopened')
),

changes as (
    select item_type, repo_id, number, created_at as changed_at, true as is_open, 0 as rank from items
    union all
    -- A closing and a reopening in one second have no order, and together change nothing.
    select item_type, repo_id, number, created_at, bool_or(is_open), 1
    from events
    group by item_type, repo_id, number, created_at
    having bool_or(is_open) = bool_and(is_open)
    union all
    -- The timeline may not be synced, or not that far.
    select item_type, repo_id, number, closed_at, false, 2 from items where closed_at is not null
),

spans as (
    select
        *,
        lead(changed_at, 1, {{ utc_now() }})
            over (partition by item_type, repo_id, number order by changed_at, rank) as ended_at
    from changes
),

open_time as (
    select
        item_type, repo_id, number,
        sum(greatest(epoch(ended_at - changed_at), 0)) / 86400 as days_open
    from spans
    where is_open
    group by all
),

reopenings as (
    select item_type, repo_id, number, count(*) as times from events where is_open group by all
),

teams as (
    select repo_id, list(slug order by slug) as slugs from {{ ref('stg_teams') }} group by repo_id
),

-- One account can be a member of several organisations.
members as (
    select id, max(name) as name, max(company) as company, max(email) as email
    from {{ ref('stg_members') }}
    group by id
),

memberships as (
    select lower(owner) as owner, user_id, list(team_slug order by team_slug) as slugs
    from {{ ref('stg_teams_members') }}
    group by all
),

names as (
    select *, {{ is_read('-/teams/members', 'names') }} as has_memberships
    from {{ ref('stg_repo_names') }} as names
)

select
    names.repo,
    -- A link keeps the name that the repository had when the item was last read.
    items.* exclude (author_type) replace (
        regexp_replace(html_url, '[^/]+/[^/]+(/[^/]+/\d+)$', names.repo || '\1') as html_url
    ),
    coalesce(teams.slugs, {{ if_synced('teams', '[]') }}) as teams,
    members.name as author_name,
    members.company as author_company,
    open_time.days_open,
    coalesce(
        reopenings.times,
        if(item_type = 'issue', {{ if_synced('issues_timeline', 0) }}, {{ if_synced('pulls_timeline', 0) }})
    ) as times_reopened,
    coalesce(memberships.slugs, if(has_memberships, [], null)) as author_teams,
    {{ is_bot('items') }} as is_bot,
    members.email as author_email
from items
join names using (repo_id)
left join open_time using (item_type, repo_id, number)
left join reopenings using (item_type, repo_id, number)
left join teams using (repo_id)
left join members on members.id = items.author_id
left join memberships
    on memberships.user_id = items.author_id and memberships.owner = lower(split_part(names.repo, '/', 1))
