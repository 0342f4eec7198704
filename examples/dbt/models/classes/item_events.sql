with meanings (event, field, action, fixed_value) as (
    values
        ('closed', 'state', 'set', 'closed'),
        ('reopened', 'state', 'set', 'open'),
        ('merged', 'state', 'set', 'merged'),
        ('convert_to_draft', 'draft', 'set', 'true'),
        ('ready_for_review', 'draft', 'set', 'false'),
        ('issue_type_added', 'type', 'set', null),
        ('issue_type_changed', 'type', 'set', null),
        ('issue_type_removed', 'type', 'set', null),
        ('project_v2_item_status_changed', 'board', 'set', null),
        ('issue_field_added', 'field', 'set', null),
        ('issue_field_changed', 'field', 'set', null),
        ('issue_field_removed', 'field', 'set', null),
        ('assigned', 'assignee', 'add', null),
        ('unassigned', 'assignee', 'remove', null),
        ('review_requested', 'reviewer', 'add', null),
        ('review_request_removed', 'reviewer', 'remove', null),
        ('labeled', 'label', 'add', null),
        ('unlabeled', 'label', 'remove', null)
),

events as (
    select
        *,
        -- A multi-select field has its options in place of a value.
        coalesce(value, nullif(options, '[]'), label, target) as reported,
        -- What such an event reports is the value that has gone.
        event in ('issue_type_removed', 'issue_field_removed') as clears
    from {{ ref('stg_timeline') }}
)

select
    names.repo,
    repo_id,
    item_type,
    number,
    events.node_id,
    created_at,
    actor,
    actor_id,
    case meanings.field
        when 'board' then concat('board:', project_number)
        when 'field' then concat('field:', coalesce(definitions.name, events.field))
        else meanings.field
    end as field,
    action,
    case when not clears then coalesce(fixed_value, reported) end as value,
    case when meanings.field = 'state' then state_reason else target_type end as detail,
    case when clears then reported else coalesce(previous_value, nullif(previous_options, '[]')) end
        as previous_value
from events
join meanings using (event)
join {{ ref('stg_repo_names') }} as names using (repo_id)
left join {{ ref('stg_issue_fields') }} as definitions on definitions.node_id = events.field_node_id
