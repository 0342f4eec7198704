with issues as (
    select * from {{ ref('stg_issues') }}
),

changes as (
    select
        repo_id,
        number,
        case when field = 'state' then 'status' else field end as field,
        node_id as event,
        case when field = 'state' then concat_ws(':', value, detail) else value end as value,
        -- No event reports the state before it, but every issue starts open.
        case when field = 'state' then 'open' else previous_value end as previous_value,
        created_at as valid_from,
        actor
    from {{ ref('item_events') }}
    where item_type = 'issue' and action = 'set'
),

custom_values as (
    select repo_id, number, unnest(from_json(field_values, '[{
        "issue_field_id": "bigint", "issue_field_name": "text", "value": "text",
        "single_select_option": {"name": "text"}, "multi_select_options": [{"name": "text"}]
    }]')) as entry
    from issues
),

present as (
    select repo_id, number, 'status' as field, concat_ws(':', state, state_reason) as value from issues
    union all
    select repo_id, number, 'type', type from issues
    union all
    select
        repo_id,
        number,
        'field:' || coalesce(definitions.name, entry.issue_field_name),
        coalesce(
            entry.single_select_option.name,
            nullif(to_json([option.name for option in entry.multi_select_options])::text, '[]'),
            entry.value
        )
    from custom_values
    left join {{ ref('stg_issue_fields') }} as definitions on definitions.id = entry.issue_field_id
),

initial as (
    select repo_id, number, field, first(previous_value order by valid_from, event) as value
    from changes
    group by repo_id, number, field
    union all
    select * from present
    anti join changes using (repo_id, number, field)
    where field is not null and value is not null
),

history as (
    select
        repo_id, number, field, 'initial' as event, value,
        created_at as valid_from, author as actor, true as is_initial
    from initial
    join issues using (repo_id, number)
    union all
    select repo_id, number, field, event, value, valid_from, actor, false from changes
)

select names.repo, history.*
from history
join {{ ref('stg_repo_names') }} as names using (repo_id)
