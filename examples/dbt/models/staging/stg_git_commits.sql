{{ read_kind('git_commits', key=['repo_id', 'sha'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'sha': 'text', 'author_name': 'text',
    'author_email': 'text', 'authored_at': 'timestamp', 'committer_name': 'text',
    'committer_email': 'text', 'committed_at': 'timestamp', 'message': 'text',
    'parents': 'list', 'is_merge': 'boolean', 'in_default_branch': 'boolean',
    'additions': 'bigint', 'deletions': 'bigint', 'changed_files': 'integer'
}) }}
