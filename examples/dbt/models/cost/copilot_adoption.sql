{%- set days = 28 %}

-- A running count gives the days of use in any span without a join that grows with the span.
with uses as (
    select owner, user_id, day, row_number() over (partition by owner, user_id order by day) as days_so_far
    from {{ ref('stg_copilot_users') }}
),

memberships as (
    select owner, user_id, list(team_slug order by team_slug) as slugs
    from {{ ref('stg_teams_members') }}
    group by all
),

owners as (
    select
        owner,
        {{ is_read('-/copilot/users', 'owners') }} as has_uses,
        {{ is_read('-/teams/members', 'owners') }} as has_memberships
    from (select distinct owner, owner as repo from {{ ref('stg_copilot_seats') }}) as owners
),

seats as (
    select
        seats.*,
        -- Each of the two reports misses some use.
        greatest(cast(last_activity_at as date), latest.day) as last_active_on,
        coalesce(latest.days_so_far, 0) - coalesce(earlier.days_so_far, 0) as active_days
    from {{ ref('stg_copilot_seats') }} as seats
    asof left join uses as latest
        on latest.owner = seats.owner and latest.user_id = seats.user_id and latest.day <= seats.day
    asof left join uses as earlier
        on earlier.owner = seats.owner and earlier.user_id = seats.user_id and earlier.day <= seats.day - {{ days }}
)

select
    owner,
    day,
    day = max(day) over (partition by owner) as is_latest,
    user_id as account_id,
    login,
    coalesce(slugs, if(has_memberships, [], null)) as teams,
    plan_type as plan,
    created_at as assigned_at,
    try_cast(pending_cancellation_date as date) as ends_on,
    last_active_on,
    if(has_uses, active_days, null) as active_days,
    case
        when last_active_on > day - {{ days }} then 'active'
        when cast(created_at as date) > day - {{ days }} then 'new'
        else 'idle'
    end as state
from seats
join owners using (owner)
left join memberships using (owner, user_id)
