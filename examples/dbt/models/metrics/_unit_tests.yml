unit_tests:
  - name: days_open_sums_the_open_spans
    model: int_items
    overrides: &on_the_11th
      vars: {now: "2026-01-11 00:00:00"}
    given:
      - &names
        input: ref('stg_repo_names')
        rows: [{repo_id: 1, repo: acme/api}, {repo_id: 2, repo: acme/web}]
      - input: ref('stg_kinds')
        rows: [{kind: issues_timeline}, {kind: teams}]
      - input: ref('freshness')
        rows: [{kind: "-/teams/members", repo: Acme, state: fresh}]
      - input: ref('stg_teams_members')
        rows:
          - {owner: Acme, user_id: 7, team_slug: sre}
          - {owner: Acme, user_id: 7, team_slug: data}
          - {owner: other, user_id: 8, team_slug: sales}
      - input: ref('stg_teams')
        rows: [{repo_id: 1, slug: web}, {repo_id: 1, slug: core}]
      - input: ref('stg_members')
        rows: [{owner: acme, id: 7, company: Acme}, {owner: other, id: 7, company: Acme}]
      - input: ref('stg_issues')
        rows:
          - {repo_id: 1, number: 1, author_id: 7, created_at: "2026-01-01"}
          - {repo_id: 2, number: 1, author_id: 8, created_at: "2026-01-01", closed_at: "2026-01-01"}
          - {repo_id: 2, number: 2, created_at: "2026-01-01", closed_at: "2026-01-05"}
      - input: ref('stg_pulls')
        rows: [{repo_id: 2, number: 3, created_at: "2026-01-01", closed_at: "2026-01-02 12:00:00"}]
      - input: ref('stg_timeline')
        rows:
          - {item_type: issue, repo_id: 1, number: 1, event: closed, created_at: "2026-01-03"}
          - {item_type: issue, repo_id: 1, number: 1, event: reopened, created_at: "2026-01-08"}
          - {item_type: issue, repo_id: 1, number: 1, event: labeled, created_at: "2026-01-09"}
          - {item_type: issue, repo_id: 2, number: 1, event: closed, created_at: "2026-01-01"}
          - {item_type: issue, repo_id: 2, number: 2, event: reopened, created_at: "2026-01-02"}
          - {item_type: issue, repo_id: 2, number: 2, event: closed, created_at: "2026-01-02"}
          - {item_type: issue, repo_id: 2, number: 2, event: closed, created_at: "2026-01-05"}
    expect:
      rows:
        # The 1st to the 3rd, and the 8th to now.
        - {repo_id: 1, number: 1, days_open: 5, times_reopened: 1, teams: "[core, web]", author_company: Acme, author_teams: "[data, sre]"}
        - {repo_id: 2, number: 1, days_open: 0, times_reopened: 0, teams: "[]", author_company: null, author_teams: "[]"}
        - {repo_id: 2, number: 2, days_open: 4, times_reopened: 1, teams: "[]", author_company: null, author_teams: "[]"}
        # The timeline of pulls is not synced.
        - {repo_id: 2, number: 3, days_open: 1.5, times_reopened: null, teams: "[]", author_company: null, author_teams: "[]"}

  - name: review_wait_runs_from_readiness_to_the_first_peer
    model: pull_facts
    given:
      - &all_kinds
        input: ref('stg_kinds')
        rows: [{kind: pulls_reviews}, {kind: pulls_timeline}]
      - &no_stats
        input: ref('stg_pulls_stats')
        rows: []
      - &four_items
        input: ref('int_items')
        rows:
          - {item_type: pull, repo_id: 1, number: 1, author: user1, author_id: 1, created_at: "2026-01-10", closed_at: "2026-01-10 20:00:00"}
          - {item_type: pull, repo_id: 1, number: 2, author: user1, author_id: 1, created_at: "2026-01-10"}
          - {item_type: pull, repo_id: 1, number: 3, author: user1, author_id: 1, created_at: "2026-01-10", closed_at: "2026-01-10 06:00:00"}
          - {item_type: pull, repo_id: 2, number: 1, author: user1, author_id: 1, created_at: "2026-01-10"}
      - &four_pulls
        input: ref('stg_pulls')
        rows:
          - {repo_id: 1, number: 1, merged_at: "2026-01-10 20:00:00"}
          - {repo_id: 1, number: 2}
          - {repo_id: 1, number: 3}
          - {repo_id: 2, number: 1}
      - input: ref('stg_pulls_timeline')
        rows:
          - {repo_id: 1, number: 1, event: ready_for_review, created_at: "2026-01-10 02:00:00"}
          - {repo_id: 1, number: 2, event: ready_for_review, created_at: "2026-01-10 09:00:00"}
      - input: ref('stg_pulls_reviews')
        rows:
          - {repo_id: 1, pull_number: 1, author: "lint[bot]", author_id: 9, author_type: Bot, submitted_at: "2026-01-10 03:00:00"}
          - {repo_id: 1, pull_number: 1, author: renamed, author_id: 1, author_type: User, submitted_at: "2026-01-10 04:00:00"}
          - {repo_id: 1, pull_number: 1, author: user2, author_id: 2, author_type: User, submitted_at: "2026-01-10 07:30:00"}
          - {repo_id: 1, pull_number: 1, author: user2, author_id: 2, author_type: User, submitted_at: "2026-01-10 09:00:00"}
          - {repo_id: 1, pull_number: 2, submitted_at: "2026-01-10 04:00:00"}  # a deleted account, on a draft
          - {repo_id: 1, pull_number: 3, author: user2, author_id: 2, author_type: User, state: PENDING}
    expect:
      rows:
        - {repo_id: 1, number: 1, review_wait_hours: 5.5, review_count: 4, reviewers: "['lint[bot]', renamed, user2]"}
        - {repo_id: 1, number: 2, review_wait_hours: 4, review_count: 1, reviewers: "[]"}
        - {repo_id: 1, number: 3, review_wait_hours: null, review_count: 0, reviewers: "[]"}
        - {repo_id: 2, number: 1, review_wait_hours: null, review_count: 0, reviewers: "[]"}

  - name: three_clocks_start_at_the_first_request
    model: pull_facts
    overrides: *on_the_11th
    given:
      - *all_kinds
      - *no_stats
      - *four_items
      - *four_pulls
      - &requests
        input: ref('stg_pulls_timeline')
        rows:
          - {repo_id: 1, number: 1, event: review_requested, target: user2, target_id: 2, target_type: User, created_at: "2026-01-10 02:00:00"}
          - {repo_id: 1, number: 1, event: review_requested, target: core, target_id: 3, target_type: Team, created_at: "2026-01-10 03:00:00"}
          - {repo_id: 1, number: 2, event: review_requested, target: user2, target_id: 2, target_type: User, created_at: "2026-01-10 02:00:00"}
          - {repo_id: 1, number: 3, event: review_requested, target: user2, target_id: 2, target_type: User, created_at: "2026-01-10 02:00:00"}
          - {repo_id: 1, number: 3, event: review_request_removed, target: user2, target_id: 2, target_type: User, created_at: "2026-01-10 03:00:00"}
      - input: ref('stg_pulls_reviews')
        rows:
          - {repo_id: 1, pull_number: 1, author_id: 2, author_type: User, state: COMMENTED, submitted_at: "2026-01-10 01:00:00"}
          - {repo_id: 1, pull_number: 1, author_id: 3, author_type: User, state: COMMENTED, submitted_at: "2026-01-10 05:00:00"}
          - {repo_id: 1, pull_number: 1, author_id: 2, author_type: User, state: DISMISSED, submitted_at: "2026-01-10 06:00:00"}
          - {repo_id: 1, pull_number: 1, author_id: 2, author_type: User, state: APPROVED, submitted_at: "2026-01-10 09:00:00"}
          - {repo_id: 2, pull_number: 1, author_id: 2, author_type: User, state: APPROVED, submitted_at: "2026-01-10 03:00:00"}
    expect:
      rows:
        # From 02:00 to anyone at 05:00, the requested reviewer at 09:00 and the merge at 20:00.
        - {repo_id: 1, number: 1, hours_to_first_review: 3, hours_to_first_action: 7, hours_to_merge: 18, requested_reviewers: "[core, user2]"}
        - {repo_id: 1, number: 2, hours_to_first_review: 22, hours_to_first_action: 22, hours_to_merge: null, requested_reviewers: "[user2]"}
        - {repo_id: 1, number: 3, hours_to_first_review: 22, hours_to_first_action: 4, hours_to_merge: null, requested_reviewers: "[]"}
        - {repo_id: 2, number: 1, hours_to_first_review: null, hours_to_first_action: null, hours_to_merge: null, requested_reviewers: "[]"}

  - name: without_the_kind_nothing_is_known_of_reviews
    model: pull_facts
    given:
      - input: ref('stg_kinds')
        rows: [{kind: pulls_timeline}]
      - *no_stats
      - *four_items
      - input: ref('stg_pulls')
        rows: [{repo_id: 1, number: 1, merged_at: "2026-01-10 20:00:00"}]
      - *requests
      - input: ref('stg_pulls_reviews')
        rows: []
    expect:
      rows:
        - {review_count: null, reviewers: null, hours_to_first_review: null, hours_to_first_action: null, hours_to_merge: 18}

  - name: a_success_has_a_lead_time_and_ends_a_series_of_failures
    model: deployment_facts
    given:
      - *names
      - input: ref('stg_deployments')
        rows:
          - {repo_id: 1, id: 1, environment: production}
          - {repo_id: 1, id: 2, environment: production}
          - {repo_id: 1, id: 3, environment: production}
          - {repo_id: 1, id: 4, environment: staging}
          - {repo_id: 1, id: 5, environment: production}
          - {repo_id: 1, id: 6, environment: production}
          - {repo_id: 1, id: 7, environment: production}
          - {repo_id: 1, id: 8, environment: production}
      - input: ref('stg_deployments_statuses')
        rows:
          - {repo_id: 1, deployment_id: 1, state: in_progress, created_at: "2026-01-01 01:00:00"}
          - {repo_id: 1, deployment_id: 1, state: success, created_at: "2026-01-01 02:00:00"}
          - {repo_id: 1, deployment_id: 1, state: inactive, created_at: "2026-01-01 12:00:00"}
          - {repo_id: 1, deployment_id: 2, state: failure, created_at: "2026-01-01 05:00:00"}
          - {repo_id: 1, deployment_id: 2, state: success, created_at: "2026-01-01 06:00:00"}
          - {repo_id: 1, deployment_id: 3, state: error, created_at: "2026-01-01 07:00:00"}
          - {repo_id: 1, deployment_id: 4, state: success, created_at: "2026-01-01 08:00:00"}
          - {repo_id: 1, deployment_id: 5, state: success, created_at: "2026-01-01 12:00:00"}
          - {repo_id: 1, deployment_id: 6, state: success, created_at: "2026-01-01 20:00:00"}
          - {repo_id: 1, deployment_id: 7, state: success, created_at: "2026-01-01 21:00:00"}
          - {repo_id: 1, deployment_id: 8, state: queued, created_at: "2026-01-01 22:00:00"}
      - input: ref('stg_pulls')
        rows:
          - {repo_id: 1, merged_at: "2026-01-01 02:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 03:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 04:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 09:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 12:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 13:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 19:00:00"}
          - {repo_id: 1, merged_at: "2026-01-01 19:00:00"}
          - {repo_id: 1}
          - {repo_id: 2, merged_at: "2026-01-01 20:30:00"}
    expect:
      rows:
        - {deployment_id: 1, outcome: success, finished_at: "2026-01-01 02:00:00", lead_hours: null, recovery_hours: null}
        - {deployment_id: 2, outcome: failure, finished_at: "2026-01-01 05:00:00", lead_hours: null, recovery_hours: null}
        - {deployment_id: 3, outcome: error, finished_at: "2026-01-01 07:00:00", lead_hours: null, recovery_hours: null}
        - {deployment_id: 4, outcome: success, finished_at: "2026-01-01 08:00:00", lead_hours: null, recovery_hours: null}
        # The median of 9, 8, 3 and 0 hours; failing since 05:00.
        - {deployment_id: 5, outcome: success, finished_at: "2026-01-01 12:00:00", lead_hours: 5.5, recovery_hours: 7}
        # The median of 7, 1 and 1.
        - {deployment_id: 6, outcome: success, finished_at: "2026-01-01 20:00:00", lead_hours: 1, recovery_hours: null}
        - {deployment_id: 7, outcome: success, finished_at: "2026-01-01 21:00:00", lead_hours: null, recovery_hours: null}
        - {deployment_id: 8, outcome: null, finished_at: null, lead_hours: null, recovery_hours: null}

  - name: a_week_counts_finished_deployments
    model: weekly_deployments
    given:
      - input: ref('deployment_facts')
        rows:
          - {repo_id: 1, outcome: success, finished_at: "2026-01-05 00:00:00"}
          - {repo_id: 1, outcome: error, finished_at: "2026-01-06"}
          - {repo_id: 1, outcome: failure, finished_at: "2026-01-07"}
          - {repo_id: 1, outcome: failure, finished_at: "2026-01-11 23:59:59"}
          - {repo_id: 1, outcome: success, finished_at: "2026-01-12"}
          - {repo_id: 1}
    expect:
      rows:
        - {week: "2026-01-05", deployments: 4, failures: 3, failure_rate: 0.75}
        - {week: "2026-01-12", deployments: 1, failures: 0, failure_rate: 0}

  - name: an_item_counts_on_the_day_of_each_event
    model: daily_metrics
    given:
      - input: ref('issue_facts')
        rows:
          - {repo_id: 1, created_at: "2026-01-01 23:59:59", closed_at: "2026-01-02", days_open: 1}
          - {repo_id: 1, created_at: "2026-01-01", days_open: 4}
      - input: ref('pull_facts')
        rows:
          - {repo_id: 1, created_at: "2026-01-02", closed_at: "2026-01-04", merged_at: "2026-01-04", days_open: 2}
          - {repo_id: 1, created_at: "2026-01-02", closed_at: "2026-01-02 12:00:00", days_open: 0.5}
    expect:
      format: csv
      rows: |
        day,issues_opened,issues_closed,pulls_opened,pulls_merged,pulls_closed_unmerged,issue_days_open_sum,issue_days_open_max,pull_days_open_sum,pull_days_open_max
        2026-01-01,2,0,0,0,0,5,4,,
        2026-01-02,0,1,2,0,1,,,2.5,2
        2026-01-04,0,0,0,1,0,,,,

  - name: a_period_has_the_mean_of_its_items_and_not_of_its_days
    model: weekly_metrics
    given:
      - input: ref('pull_facts')
        rows:
          - {repo_id: 1, created_at: "2026-01-12", review_count: 1, review_wait_hours: 1}
          - {repo_id: 1, created_at: "2026-01-12", review_count: 1, review_wait_hours: 2}
          - {repo_id: 1, created_at: "2026-01-18 23:00:00", review_count: 1, review_wait_hours: 9}
          - {repo_id: 1, created_at: "2026-01-13", review_count: 0}
          - {repo_id: 2, created_at: "2026-01-05", review_count: 1, review_wait_hours: 50}
      - input: ref('daily_metrics')
        rows:
          - {repo_id: 1, day: "2026-01-05", issues_opened: 3, issue_days_open_sum: 3, issue_days_open_max: 2, pulls_opened: 0}
          - {repo_id: 1, day: "2026-01-11", issues_opened: 1, issue_days_open_sum: 9, issue_days_open_max: 9, pulls_opened: 0}
          - {repo_id: 1, day: "2026-01-12", issues_opened: 0, pulls_opened: 2, pull_days_open_sum: 3}
    expect:
      rows:
        - {week: "2026-01-05", issues_opened: 4, issue_days_open_mean: 3, issue_days_open_max: 9, pull_days_open_mean: null,
           pulls_reviewed: null, review_wait_hours_mean: null, review_wait_hours_median: null, review_wait_hours_max: null}
        - {week: "2026-01-12", issues_opened: 0, issue_days_open_mean: null, issue_days_open_max: null, pull_days_open_mean: 1.5,
           pulls_reviewed: 3, review_wait_hours_mean: 4, review_wait_hours_median: 2, review_wait_hours_max: 9}

  - name: a_stay_on_a_board_lasts_until_the_next_or_now
    model: board_item_durations
    overrides: *on_the_11th
    given:
      - input: ref('int_repositories')
        rows: [{repo_id: 1, repo: acme/api, owner: acme}]
      - input: ref('freshness')
        rows: [{kind: "-/projects/items", repo: acme, state: fresh}]
      - input: ref('stg_projects')
        rows: [{owner: Acme, number: 1, title: Roadmap}, {owner: other, number: 2, title: Theirs}]
      - input: ref('stg_projects_items')
        rows: [{project_number: 1, content_repo_id: 1, content_number: 1}]
      - input: ref('stg_timeline')
        format: csv
        rows: |
          repo_id,item_type,number,node_id,event,project_number,value,created_at
          1,issue,1,a,project_v2_item_status_changed,1,Todo,2026-01-01
          1,issue,1,b,project_v2_item_status_changed,1,Doing,2026-01-02 06:00:00
          1,issue,1,c,project_v2_item_status_changed,2,Triage,2026-01-03
          1,issue,1,d,project_v2_item_status_changed,1,,2026-01-04
          1,issue,1,e,project_v2_item_status_changed,1,Todo,2026-01-10
          1,issue,1,f,closed,,,2026-01-10 12:00:00
          1,pull,2,g,project_v2_item_status_changed,1,Doing,2026-01-05
    expect:
      rows:
        - {event: a, board: Roadmap, status: Todo, hours: 30, is_current: false}
        - {event: b, board: Roadmap, status: Doing, hours: 42, is_current: false}  # until it was cleared
        - {event: c, board: null, status: Triage, hours: 192, is_current: true}
        - {event: e, board: Roadmap, status: Todo, hours: 24, is_current: true}
        - {event: g, board: Roadmap, status: Doing, hours: null, is_current: false}  # taken off the board
