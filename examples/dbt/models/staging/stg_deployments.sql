{{ read_kind('deployments', key=['repo_id', 'id'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'sha': 'text', 'environment': 'text',
    'production_environment': 'boolean', 'creator': 'text', 'created_at': 'timestamp',
    'updated_at': 'timestamp'
}) }}
