with landed as (
    {{ read_kind('pulls_commits_files', key=['repo_id', 'pull_number', 'sha', 'path'],
                     cursor='pull_updated_at', columns={
        'repo': 'text', 'repo_id': 'bigint', 'pull_number': 'integer', 'sha': 'text',
        'path': 'text', 'additions': 'bigint', 'deletions': 'bigint',
        'pull_updated_at': 'timestamp'
    }) }}
)

{{ current_children('landed', 'pull_number', 'pull_updated_at', counted_by='commits') }}
