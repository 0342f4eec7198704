models:
  - name: repositories
    description: One row per repository.
    data_tests:
      - key: {arguments: {columns: [repo_id]}}

  - name: branches
    description: One row per branch.
    data_tests:
      - key: {arguments: {columns: [repo_id, branch]}}

  - name: commits
    description: One row per commit of the branches that were read.
    data_tests:
      - key: {arguments: {columns: [repo_id, sha]}}

  - name: file_changes
    description: One row per path that a commit changes, with its category.
    data_tests:
      - key: {arguments: {columns: [repo_id, sha, path]}}
      - belongs_to:
          arguments: {to: ref('commits'), columns: {repo_id: repo_id, sha: sha}}

  - name: pull_requests
    description: One row per pull request, with its size and cycle time.
    data_tests:
      - key: {arguments: {columns: [repo_id, number]}}

  - name: pull_request_commits
    description: One row per commit of a pull request.
    data_tests:
      - key: {arguments: {columns: [repo_id, pull_number, sha]}}
      - belongs_to:
          arguments: {to: ref('pull_requests'), columns: {repo_id: repo_id, pull_number: number}}

  - name: pull_comments
    description: One row per comment on a pull request, inline or in its conversation.
    data_tests:
      - key: {arguments: {columns: [repo_id, is_inline, id]}}
      - belongs_to:
          arguments: {to: ref('pull_requests'), columns: {repo_id: repo_id, pull_number: number}}

  - name: pull_reviewers
    description: One row per review.
    data_tests:
      - key: {arguments: {columns: [review_id]}}
      - belongs_to:
          arguments: {to: ref('pull_requests'), columns: {repo_id: repo_id, pull_number: number}}

  - name: item_events
    description: One row per change to a field of an issue or pull request.
    data_tests:
      - key: {arguments: {columns: [repo_id, item_type, number, node_id]}}
      - belongs_to:
          arguments: {to: ref('int_items'), columns: {repo_id: repo_id, item_type: item_type, number: number}}

  - name: issue_field_history
    description: One row per value that a field of an issue has had.
    data_tests:
      - key: {arguments: {columns: [repo_id, number, field, event]}}

  - name: account_emails
    description: One row per address of an account.
    data_tests:
      - key: {arguments: {columns: [account_id, email]}}
