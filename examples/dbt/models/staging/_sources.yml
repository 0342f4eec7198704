sources:
  - name: github
    description: The kinds of the set `models`, under the names of their tables.
    config:
      loaded_at_field: synced_at
      # A kind that is not synced warns too.
      freshness:
        warn_after: {count: 36, period: hour}
    tables:
      - name: _status
        description: As old as the oldest part of the copy.
        config:
          freshness:
            error_after: {count: 36, period: hour}
      - {name: repos, config: {meta: {kind: "-/repos"}}}
      - {name: members, config: {meta: {kind: "-/members"}}}
      - {name: issue_fields, config: {meta: {kind: "-/issue-fields"}}}
      - {name: teams, config: {meta: {kind: "teams"}}}
      - {name: branches, config: {meta: {kind: "branches"}}}
      - {name: issues, config: {meta: {kind: "issues"}}}
      - {name: issues_comments, config: {meta: {kind: "issues/comments"}}}
      - {name: issues_timeline, config: {meta: {kind: "issues/timeline"}}}
      - {name: pulls, config: {meta: {kind: "pulls"}}}
      - {name: pulls_stats, config: {meta: {kind: "pulls/stats"}}}
      - {name: pulls_reviews, config: {meta: {kind: "pulls/reviews"}}}
      - {name: pulls_comments, config: {meta: {kind: "pulls/comments"}}}
      - {name: pulls_conversation, config: {meta: {kind: "pulls/conversation"}}}
      - {name: pulls_commits, config: {meta: {kind: "pulls/commits"}}}
      - {name: pulls_commits_files, config: {meta: {kind: "pulls/commits/files"}}}
      - {name: pulls_timeline, config: {meta: {kind: "pulls/timeline"}}}
      - {name: git_commits, config: {meta: {kind: "git/commits"}}}
      - {name: commits_files, config: {meta: {kind: "commits/files"}}}
      - {name: commits_authors, config: {meta: {kind: "commits/authors"}}}
      - {name: deployments, config: {meta: {kind: "deployments"}}}
      - {name: deployments_statuses, config: {meta: {kind: "deployments/statuses"}}}

      # Not in kinds.txt.
      - {name: actions_runs, config: {meta: {kind: "actions/runs", optional: true}}}
      - {name: actions_jobs, config: {meta: {kind: "actions/jobs", optional: true}}}
      - {name: dependabot_alerts, config: {meta: {kind: "dependabot/alerts", optional: true}}}
      - {name: code_scanning_alerts, config: {meta: {kind: "code-scanning/alerts", optional: true}}}
      - {name: secret_scanning_alerts, config: {meta: {kind: "secret-scanning/alerts", optional: true}}}
      - {name: collaborators, config: {meta: {kind: "collaborators", optional: true}}}
      - {name: teams_members, config: {meta: {kind: "-/teams/members", optional: true}}}
      - {name: profile, config: {meta: {kind: "-/profile", optional: true}}}
      - {name: rulesets, config: {meta: {kind: "rulesets", optional: true}}}
      - {name: owner_rulesets, config: {meta: {kind: "-/rulesets", optional: true}}}
      - {name: branches_protection, config: {meta: {kind: "branches/protection", optional: true}}}
      - {name: properties_values, config: {meta: {kind: "properties/values", optional: true}}}
      - {name: projects, config: {meta: {kind: "-/projects", optional: true}}}
      - {name: projects_items, config: {meta: {kind: "-/projects/items", optional: true}}}
      - {name: copilot_seats, config: {meta: {kind: "-/copilot/seats", optional: true}}}
      - {name: copilot_users, config: {meta: {kind: "-/copilot/users", optional: true}}}
      - {name: billing_usage, config: {meta: {kind: "-/billing/usage", optional: true}}}
