# Lands the kinds that ../dbt reads. Replace `acme` with your organisation: pz expands no variable
# under `entities:`. This project has run against a stand-in for pz, not against pz itself.
gh:
  connector: github
  token: "${GITHUB_TOKEN}"
  entities:
    # Full reads. These kinds have no cursor, so each run replaces their tables.
    repos:
      read: { entity: acme/-/repos }
    members:
      read: { entity: acme/-/members }
    issue_fields:
      read: { entity: acme/-/issue-fields }
    teams:
      read: { entity: acme/*/teams }
    branches:
      read: { entity: acme/*/branches }

    # A watermark, declared in its pipeline. It is one time for all repositories, so one that is
    # transferred in needs `pz run --full-refresh`. A feed has no such gap.
    pulls_comments:
      read: { entity: acme/*/pulls/comments }

    # Feeds.
    issues:
      read: { entity: acme/*/issues, feed: true, extra_columns: all }
    issues_comments:
      read: { entity: acme/*/issues/comments, feed: true, extra_columns: all }
    issues_timeline:
      read: { entity: acme/*/issues/timeline, feed: true }
    pulls:
      read: { entity: acme/*/pulls, feed: true, extra_columns: all }
    pulls_stats:
      read: { entity: acme/*/pulls/stats, feed: true }
    pulls_reviews:
      read: { entity: acme/*/pulls/reviews, feed: true }
    pulls_conversation:
      read: { entity: acme/*/pulls/conversation, feed: true }
    pulls_commits:
      read: { entity: acme/*/pulls/commits, feed: true }
    pulls_commits_files:
      read: { entity: acme/*/pulls/commits/files, feed: true, merges: true }
    pulls_timeline:
      read: { entity: acme/*/pulls/timeline, feed: true }
    git_commits:
      read: { entity: acme/*/git/commits, feed: true }
    commits_files:
      read: { entity: acme/*/commits/files, feed: true }
    commits_authors:
      read: { entity: acme/*/commits/authors, feed: true }
    deployments:
      read: { entity: acme/*/deployments, feed: true }
    deployments_statuses:
      read: { entity: acme/*/deployments/statuses, feed: true }

wh:
  connector: duckdb
  path: warehouse.duckdb
