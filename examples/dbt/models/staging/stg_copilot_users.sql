{{ read_kind('copilot_users', key=['owner', 'day', 'user_id'], columns={
    'owner': 'text', 'day': 'date', 'user_id': 'bigint'
}) }}
