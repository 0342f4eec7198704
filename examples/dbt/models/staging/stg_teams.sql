{{ read_kind('teams', key=['repo_id', 'id'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'id': 'bigint', 'slug': 'text', 'permission': 'text'
}) }}
