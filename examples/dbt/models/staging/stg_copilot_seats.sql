{{ read_kind('copilot_seats', key=['owner', 'day', 'user_id'], columns={
    'owner': 'text', 'day': 'date', 'user_id': 'bigint', 'login': 'text', 'plan_type': 'text',
    'last_activity_at': 'timestamp', 'pending_cancellation_date': 'text',
    'created_at': 'timestamp'
}) }}
