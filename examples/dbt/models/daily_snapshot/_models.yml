models:
  - name: snapshot_pull_requests
    description: One row per day and pull request.
    data_tests:
      - key: {arguments: {columns: [snapshot_date, repo_id, pull_request_id]}}

  - name: snapshot_commits
    description: One row per day and path that a commit of a pull request changes.
    data_tests:
      - key: {arguments: {columns: [snapshot_date, repo_id, pull_request_id, commit_sha, filename]}}
      - belongs_to:
          arguments: {to: ref('snapshot_pull_requests'), columns: {snapshot_date: snapshot_date, repo_id: repo_id, pull_request_id: pull_request_id}}

  - name: snapshot_reviewers
    description: One row per day and review.
    data_tests:
      - key: {arguments: {columns: [snapshot_date, review_id]}}
      - belongs_to:
          arguments: {to: ref('snapshot_pull_requests'), columns: {snapshot_date: snapshot_date, repo_id: repo_id, pull_request_id: pull_request_id}}

  - name: snapshot_comments
    description: One row per day and comment in a pull request's conversation.
    data_tests:
      - key: {arguments: {columns: [snapshot_date, comment_id]}}
      - belongs_to:
          arguments: {to: ref('snapshot_pull_requests'), columns: {snapshot_date: snapshot_date, repo_id: repo_id, pull_request_id: pull_request_id}}
