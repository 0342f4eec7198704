{{ read_kind('members', key=['owner', 'id'], columns={
    'owner': 'text', 'id': 'bigint', 'login': 'text', 'name': 'text', 'company': 'text',
    'email': 'text', 'role': 'text'
}) }}
