with landed as (
    {{ read_kind('pulls_conversation', key=['repo_id', 'id'], cursor='pull_updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'pull_number': 'integer',
        'author': 'text', 'body': 'text', 'created_at': 'timestamp',
        'pull_updated_at': 'timestamp'
    }) }}
)

{{ current_children('landed', 'pull_number', 'pull_updated_at', counted_by='comments') }}
