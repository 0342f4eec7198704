with declared as (
    {%- set kinds = declared_kinds() %}
    select unnest({{ text_list(kinds.keys()) }}) as table_name, unnest({{ text_list(kinds.values()) }}) as kind
),

listed as (
    select
        *,
        epoch({{ utc_now() }} - synced_at) / 3600 as age_hours,
        -- The last sync got to others and not to this one.
        synced_at < max(synced_at) over () - interval 12 hours as was_left_behind
    from {{ ref('stg_status') }}
),

parts as (
    select
        kind,
        repo,
        repo_id,
        case
            when synced_at is null and coalesce("rows", 0) = 0 or problem is not null and "rows" = 0 then 'unread'
            when synced_at is null or age_hours > {{ max_age_hours() }} or was_left_behind then 'stale'
            else 'fresh'
        end as state,
        synced_at,
        age_hours,
        evidence,
        problem
    from listed
    union all by name
    select
        kind,
        case
            when table_name not in (select kind from {{ ref('stg_kinds') }}) then 'not_synced'
            -- A kind that was dropped from the sync keeps its rows.
            when exists (from listed) then 'stale'
            else 'undated'
        end as state
    from declared
    anti join listed using (kind)
)

select *, {{ utc_now() }} as checked_at from parts
