with landed as (
    {{ read_kind('issues_comments', key=['repo_id', 'id'], cursor='updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'issue_number': 'integer',
        'author': 'text', 'author_id': 'bigint', 'body': 'text', 'created_at': 'timestamp',
        'updated_at': 'timestamp'
    }) }}
)

{{ without_ghost('landed') }}
