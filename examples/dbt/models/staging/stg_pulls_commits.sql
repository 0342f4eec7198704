with landed as (
    {{ read_kind('pulls_commits', key=['repo_id', 'pull_number', 'sha'],
                     cursor='pull_updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'pull_number': 'integer', 'sha': 'text',
        'position': 'integer', 'author_name': 'text', 'author_email': 'text',
        'author_login': 'text', 'author_id': 'bigint', 'authored_at': 'timestamp',
        'committer_name': 'text', 'committer_email': 'text', 'committer_login': 'text',
        'committer_id': 'bigint', 'committed_at': 'timestamp', 'message': 'text',
        'parents': 'list', 'is_merge': 'boolean', 'pull_updated_at': 'timestamp'
    }) }}
)

{{ current_children('landed', 'pull_number', 'pull_updated_at', counted_by='commits') }}
