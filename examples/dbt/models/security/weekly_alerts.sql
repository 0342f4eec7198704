with alert_weeks as (
    select
        *,
        unnest(generate_series(
            date_trunc('week', created_at),
            greatest(created_at, coalesce(closed_at, {{ utc_now() }})),
            interval 7 days
        )) as monday
    from {{ ref('alert_facts') }}
),

ages as (
    select
        *,
        coalesce(closed_at < monday + interval 7 days, false) as closes,
        case when not closes then epoch(least(monday + interval 7 days, {{ utc_now() }}) - created_at) / 86400 end
            as age_days
    from alert_weeks
)

select
    repo,
    repo_id,
    scanner,
    severity,
    cast(monday as date) as week,
    count(*) filter (created_at >= monday) as opened,
    count(*) filter (closes and state = 'fixed') as fixed,
    count(*) filter (closes and state = 'dismissed') as dismissed,
    count(age_days) as open,
    count(*) filter (age_days > 30) as open_over_30_days,
    count(*) filter (age_days > 90) as open_over_90_days,
    max(age_days) as oldest_open_days,
    median(days_to_fix) filter (closes) as days_to_fix_median,
    owning_teams
from ages
group by all
