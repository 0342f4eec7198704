{{ read_kind('repos', key=['id'], columns={
    'id': 'bigint', 'owner': 'text', 'name': 'text', 'full_name': 'text', 'description': 'text',
    'visibility': 'text', 'fork': 'boolean', 'archived': 'boolean', 'default_branch': 'text',
    'language': 'text', 'topics': 'list', 'license': 'text', 'size': 'bigint',
    'created_at': 'timestamp', 'updated_at': 'timestamp', 'pushed_at': 'timestamp',
    'html_url': 'text', 'node_id': 'text'
}) }}
