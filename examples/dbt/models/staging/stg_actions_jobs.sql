{{ read_kind('actions_jobs', key=['repo_id', 'id'], cursor='run_updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'run_id': 'bigint',
    'run_attempt': 'integer', 'workflow_id': 'bigint', 'workflow_name': 'text', 'name': 'text',
    'head_branch': 'text', 'head_sha': 'text', 'status': 'text', 'conclusion': 'text',
    'labels': 'list', 'runner_name': 'text', 'created_at': 'timestamp', 'started_at': 'timestamp',
    'completed_at': 'timestamp'
}) }}
