models:
  - name: alert_facts
    description: One row per alert of the three scanners.
    config: {meta: {needs: [[dependabot/alerts, code-scanning/alerts, secret-scanning/alerts]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, scanner, number]}}

  - name: weekly_alerts
    description: Alerts per scanner, severity and week.
    config: {meta: {needs: [[dependabot/alerts, code-scanning/alerts, secret-scanning/alerts]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, scanner, severity, week]}}

  - name: repository_access
    description: One row per grant that lets an account into a repository.
    config: {meta: {needs: [[collaborators, -/teams/members]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, account_id, granted_by, granted_to]}}

  - name: repository_controls
    description: What the rules require of each default branch.
    config: {meta: {needs: [[branches/protection, rulesets, -/rulesets], [-/repos]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id]}}
