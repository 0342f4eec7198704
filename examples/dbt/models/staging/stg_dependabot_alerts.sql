{{ read_kind('dependabot_alerts', key=['repo_id', 'number'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'state': 'text',
    'created_at': 'timestamp', 'updated_at': 'timestamp', 'html_url': 'text', 'severity': 'text',
    'summary': 'text', 'package': 'text', 'manifest_path': 'text', 'dismissed_reason': 'text',
    'fixed_at': 'timestamp', 'dismissed_at': 'timestamp', 'auto_dismissed_at': 'timestamp'
}) }}
