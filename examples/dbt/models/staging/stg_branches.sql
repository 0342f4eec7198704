{{ read_kind('branches', key=['repo_id', 'name'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'name': 'text', 'head_sha': 'text',
    'head_committed_at': 'timestamp', 'is_default': 'boolean'
}) }}
