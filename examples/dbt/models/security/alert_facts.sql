{%- set shared = 'repo_id, number, created_at, updated_at, html_url' %}

with alerts as (
    select
        'dependabot' as scanner, {{ shared }}, summary as title, package as subject, manifest_path as path,
        severity, if(state = 'auto_dismissed', 'dismissed', state) as state,
        if(state = 'auto_dismissed', state, dismissed_reason) as reason,
        fixed_at, least(dismissed_at, auto_dismissed_at) as dismissed_at
    from {{ ref('stg_dependabot_alerts') }}
    union all
    select
        'code_scanning', {{ shared }}, rule_description, rule_id, path,
        security_severity,
        coalesce(state, case when fixed_at is not null then 'fixed' when dismissed_at is not null then 'dismissed' else 'open' end),
        dismissed_reason, fixed_at, dismissed_at
    from {{ ref('stg_code_scanning_alerts') }}
    union all
    select
        'secret_scanning', {{ shared }}, secret_type_name, secret_type, path,
        null, case when state = 'open' then 'open' when resolution = 'revoked' then 'fixed' else 'dismissed' end,
        resolution, if(resolution = 'revoked', resolved_at, null), resolved_at
    from {{ ref('stg_secret_scanning_alerts') }}
),

closings as (
    select
        *,
        -- One that was dismissed and later fixed has not been open in between.
        case when state <> 'open' then coalesce(least(fixed_at, dismissed_at), updated_at, created_at) end as closed_at
    from alerts
)

select
    repo,
    repo_id,
    scanner,
    number,
    title,
    subject,
    path,
    case when severity = 'moderate' then 'medium' else coalesce(severity, 'unrated') end as severity,
    state,
    if(state = 'dismissed', reason, null) as dismissed_reason,
    created_at,
    closed_at,
    greatest(epoch(coalesce(closed_at, {{ utc_now() }}) - created_at), 0) / 86400 as days_open,
    if(state = 'fixed', {{ hours_between('created_at', 'fixed_at') }} / 24, null) as days_to_fix,
    html_url,
    owning_teams
from closings
join {{ ref('int_repositories') }} using (repo_id)
