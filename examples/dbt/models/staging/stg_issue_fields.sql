{{ read_kind('issue_fields', key=['id'], columns={
    'id': 'bigint', 'node_id': 'text', 'name': 'text'
}) }}
