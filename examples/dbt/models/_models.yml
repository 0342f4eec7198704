models:
  - name: freshness
    description: How current each kind is in each repository, and which kinds are missing.
    data_tests:
      - key: {arguments: {columns: [kind], nullable: [repo, repo_id]}}
