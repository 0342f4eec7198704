{{ read_kind('teams_members', key=['owner', 'team_id', 'user_id'], columns={
    'owner': 'text', 'team_id': 'bigint', 'team_slug': 'text', 'user_id': 'bigint',
    'login': 'text'
}) }}
