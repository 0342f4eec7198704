{{ read_kind('profile', key=['id'], columns={
    'owner': 'text', 'id': 'bigint', 'default_repository_permission': 'text'
}) }}
