{{ read_kind('properties_values', key=['repo_id', 'property_name'], columns={
    'repo': 'text', 'repo_id': 'bigint', 'property_name': 'text', 'value': 'json'
}) }}
