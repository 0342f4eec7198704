with landed as (
    {{ read_kind('issues', key=['repo_id', 'number'], cursor='updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'title': 'text',
        'body': 'text', 'state': 'text', 'state_reason': 'text', 'type': 'text',
        'author': 'text', 'author_id': 'bigint', 'labels': 'list', 'assignees': 'list',
        'milestone': 'text', 'comments': 'integer', 'field_values': 'json',
        'created_at': 'timestamp', 'updated_at': 'timestamp', 'closed_at': 'timestamp',
        'html_url': 'text', 'author_type': 'text'
    }) }}
)

{{ without_ghost('landed') }}
