{{ read_kind('commits_files', key=['repo_id', 'sha', 'path'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'sha': 'text', 'path': 'text', 'previous_path': 'text',
    'status': 'text', 'additions': 'bigint', 'deletions': 'bigint', 'previous_blob_sha': 'text',
    'blob_sha': 'text', 'committed_at': 'timestamp'
}) }}
