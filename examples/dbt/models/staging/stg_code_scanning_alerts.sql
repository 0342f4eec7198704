{{ read_kind('code_scanning_alerts', key=['repo_id', 'number'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'state': 'text',
    'created_at': 'timestamp', 'updated_at': 'timestamp', 'html_url': 'text',
    'security_severity': 'text', 'rule_id': 'text', 'rule_description': 'text', 'path': 'text',
    'dismissed_reason': 'text', 'fixed_at': 'timestamp', 'dismissed_at': 'timestamp'
}) }}
