{{ rulesets('rulesets', {'repo_id': 'bigint'}) }}
