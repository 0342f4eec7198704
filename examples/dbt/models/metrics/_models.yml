models:
  - name: issue_facts
    description: One row per issue, with its time open.
    data_tests:
      - key: {arguments: {columns: [repo_id, number]}}

  - name: pull_facts
    description: One row per pull request, with its review clocks.
    data_tests:
      - key: {arguments: {columns: [repo_id, number]}}
      - belongs_to:
          arguments: {to: ref('pull_requests'), columns: {repo_id: repo_id, number: number}}

  - name: deployment_facts
    description: One row per deployment, with its outcome, lead time and recovery time.
    data_tests:
      - key: {arguments: {columns: [deployment_id]}}

  - name: weekly_deployments
    description: Finished deployments per environment and week.
    data_tests:
      - key: {arguments: {columns: [repo_id, environment, week]}}

  - name: daily_metrics
    description: Issues and pull requests per repository and day.
    data_tests:
      - key: {arguments: {columns: [repo_id, day]}}

  - name: weekly_metrics
    description: The days of a week, summed.
    data_tests:
      - key: {arguments: {columns: [repo_id, week]}}

  - name: monthly_metrics
    description: The days of a month, summed.
    data_tests:
      - key: {arguments: {columns: [repo_id, month]}}

  - name: quarterly_metrics
    description: The days of a quarter, summed.
    data_tests:
      - key: {arguments: {columns: [repo_id, quarter]}}

  - name: board_item_durations
    description: One row per stay of an issue or pull request in a status of a board.
    config: {meta: {needs: [[issues/timeline, pulls/timeline]]}}
    data_tests:
      - key: {arguments: {columns: [repo_id, item_type, number, event]}}
