{{ read_kind('pulls_comments', key=['repo_id', 'id'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'pull_number': 'integer',
    'author': 'text', 'author_id': 'bigint', 'body': 'text', 'path': 'text', 'line': 'integer',
    'original_line': 'integer', 'created_at': 'timestamp', 'updated_at': 'timestamp'
}) }}
