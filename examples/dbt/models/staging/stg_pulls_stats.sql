{{ read_kind('pulls_stats', key=['repo_id', 'number'], cursor='updated_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'additions': 'bigint',
    'deletions': 'bigint', 'changed_files': 'integer', 'commits': 'integer',
    'reviews': 'integer', 'comments': 'integer', 'author': 'text', 'author_id': 'bigint',
    'author_email': 'text', 'updated_at': 'timestamp'
}) }}
