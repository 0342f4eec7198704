{{ read_kind('branches_protection', key=['repo_id', 'id'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'pattern': 'text', 'branches': 'list',
    'requires_reviews': 'boolean', 'required_approvals': 'integer',
    'requires_code_owner_review': 'boolean', 'requires_checks': 'boolean',
    'allows_force_pushes': 'boolean', 'applies_to_admins': 'boolean'
}) }}
