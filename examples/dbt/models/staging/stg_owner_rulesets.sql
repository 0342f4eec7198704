{{ rulesets('owner_rulesets', {
    'owner': 'text', 'include_repos': 'list', 'exclude_repos': 'list', 'repo_node_ids': 'list',
    'include_properties': 'json', 'exclude_properties': 'json'
}) }}
