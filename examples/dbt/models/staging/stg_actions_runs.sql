{{ read_kind('actions_runs', key=['repo_id', 'id'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'workflow_id': 'bigint', 'name': 'text',
    'event': 'text', 'head_branch': 'text', 'head_sha': 'text', 'actor': 'text', 'status': 'text',
    'conclusion': 'text', 'run_attempt': 'integer', 'created_at': 'timestamp',
    'run_started_at': 'timestamp', 'updated_at': 'timestamp'
}) }}
