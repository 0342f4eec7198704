{{ read_kind('deployments_statuses', key=['repo_id', 'node_id'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'node_id': 'text', 'deployment_id': 'bigint',
    'state': 'text', 'created_at': 'timestamp'
}) }}
