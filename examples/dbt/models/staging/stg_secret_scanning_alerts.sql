{{ read_kind('secret_scanning_alerts', key=['repo_id', 'number'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'state': 'text',
    'created_at': 'timestamp', 'updated_at': 'timestamp', 'html_url': 'text',
    'secret_type': 'text', 'secret_type_name': 'text', 'path': 'text', 'resolution': 'text',
    'resolved_at': 'timestamp'
}) }}
