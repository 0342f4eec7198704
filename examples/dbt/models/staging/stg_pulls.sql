with landed as (
    {{ read_kind('pulls', key=['repo_id', 'number'], cursor='updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'title': 'text',
        'body': 'text', 'state': 'text', 'draft': 'boolean', 'author': 'text',
        'author_id': 'bigint', 'labels': 'list', 'assignees': 'list', 'milestone': 'text',
        'head_ref': 'text', 'base_ref': 'text', 'merge_commit_sha': 'text',
        'created_at': 'timestamp', 'updated_at': 'timestamp', 'closed_at': 'timestamp',
        'merged_at': 'timestamp', 'html_url': 'text', 'author_type': 'text'
    }) }}
)

{{ without_ghost('landed') }}
