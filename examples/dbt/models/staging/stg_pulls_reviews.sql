with landed as (
    {{ read_kind('pulls_reviews', key=['repo_id', 'id'], cursor='pull_updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'pull_number': 'integer',
        'state': 'text', 'author': 'text', 'author_id': 'bigint', 'author_type': 'text',
        'submitted_at': 'timestamp', 'pull_updated_at': 'timestamp'
    }) }}
)

{{ current_children('landed', 'pull_number', 'pull_updated_at', counted_by='reviews') }}
