with landed as (
    {{ read_kind('issues_timeline', key=['repo_id', 'number', 'node_id'],
                     cursor='issue_updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'node_id': 'text',
        'event': 'text', 'created_at': 'timestamp', 'actor': 'text', 'actor_id': 'bigint',
        'target': 'text', 'target_id': 'bigint', 'target_type': 'text', 'label': 'text',
        'state_reason': 'text', 'project_number': 'integer', 'field': 'text',
        'field_node_id': 'text', 'value': 'text', 'options': 'text', 'previous_value': 'text',
        'previous_options': 'text', 'issue_updated_at': 'timestamp'
    }) }}
)

{{ current_children('landed', 'number', 'issue_updated_at') }}
