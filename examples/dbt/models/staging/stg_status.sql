{{ read_kind('_status', key=['kind', 'repo'], columns={
    'kind': 'text', 'repo': 'text', 'repo_id': 'bigint', 'synced_at': 'timestamp',
    'rows': 'bigint', 'evidence': 'text', 'problem': 'text'
}) }}
