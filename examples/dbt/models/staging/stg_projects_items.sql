{{ read_kind('projects_items', key=['node_id'], columns={
    'owner': 'text', 'project_number': 'integer', 'content_repo_id': 'bigint',
    'content_number': 'integer'
}) }}
