{{ read_kind('commits_authors', key=['repo_id', 'author_email'],
                 cursor='last_committed_at', columns={
    'repo': 'text', 'repo_id': 'bigint', 'author_email': 'text', 'author_login': 'text',
    'author_id': 'bigint', 'last_committed_at': 'timestamp'
}) }}
