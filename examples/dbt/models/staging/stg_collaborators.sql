{{ read_kind('collaborators', key=['repo_id', 'id'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'login': 'text', 'role': 'text',
    'can_triage': 'boolean', 'can_push': 'boolean', 'can_maintain': 'boolean',
    'can_admin': 'boolean'
}) }}
