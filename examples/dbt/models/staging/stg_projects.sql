{{ read_kind('projects', key=['node_id'], columns={
    'owner': 'text', 'number': 'integer', 'title': 'text'
}) }}
