unit_tests:
  - name: a_pull_has_a_state_a_cycle_time_and_sizes_if_known
    model: pull_requests
    given:
      - &names
        input: ref('stg_repo_names')
        rows: [{repo_id: 1, repo: acme/api}, {repo_id: 2, repo: acme/web}]
      - input: ref('stg_members')
        rows: []
      - input: ref('stg_pulls')
        rows:
          - {repo: acme/old, repo_id: 1, number: 1, state: closed, merge_commit_sha: a,
             created_at: "2026-01-01 10:00:00", merged_at: "2026-01-02 11:30:00"}
          - {repo_id: 2, number: 1, state: closed, merge_commit_sha: b, created_at: "2026-01-01"}
          - {repo_id: 2, number: 2, state: open, created_at: "2026-01-01"}
          - {repo_id: 2, number: 3, state: closed, created_at: "2026-01-02", merged_at: "2026-01-01"}
      - input: ref('stg_pulls_stats')
        rows: [{repo_id: 1, number: 1, additions: 5}]
    expect:
      rows:
        - {repo: acme/api, number: 1, state: MERGED, cycle_hours: 25.5, additions: 5, merge_commit_sha: a}
        - {repo: acme/web, number: 1, state: CLOSED, cycle_hours: null, additions: null, merge_commit_sha: null}
        - {repo: acme/web, number: 2, state: OPEN, cycle_hours: null, additions: null, merge_commit_sha: null}
        - {repo: acme/web, number: 3, state: MERGED, cycle_hours: null, additions: null, merge_commit_sha: null}

  - name: pull_comments_join_two_id_ranges_and_leave_issues_out
    model: pull_comments
    given:
      - *names
      - input: ref('stg_pulls')
        rows: [{repo_id: 1, number: 1}]
      - input: ref('stg_issues_comments')
        rows:
          - {repo_id: 1, id: 7, issue_number: 1}
          - {repo_id: 1, id: 8, issue_number: 2}
          - {repo_id: 2, id: 9, issue_number: 1}
      - input: ref('stg_pulls_comments')
        rows:
          - {repo_id: 1, id: 7, pull_number: 1, path: a.rs, line: 4, original_line: 2}
          - {repo_id: 1, id: 8, pull_number: 1, path: a.rs, original_line: 2}
    expect:
      rows:
        - {is_inline: false, id: 7, pull_number: 1, path: null, line: null}
        - {is_inline: true, id: 7, pull_number: 1, path: a.rs, line: 4}
        - {is_inline: true, id: 8, pull_number: 1, path: a.rs, line: 2}

  - name: only_an_approval_approves
    model: pull_reviewers
    given:
      - *names
      - input: ref('stg_pulls_reviews')
        rows:
          - {repo_id: 1, id: 1, state: APPROVED, author: user1}
          - {repo_id: 1, id: 2, state: DISMISSED}
    expect:
      rows:
        - {review_id: 1, approved: true, reviewer: user1}
        - {review_id: 2, approved: false, reviewer: null}

  - name: events_are_deltas_and_no_previous_value_is_inferred
    model: item_events
    given:
      - *names
      - &fields
        input: ref('stg_issue_fields')
        rows: [{id: 5, node_id: F5, name: Priority}, {id: 6, node_id: F6, name: Areas}]
      - input: ref('stg_timeline')
        rows:
          - {repo_id: 1, node_id: a, event: closed, state_reason: not_planned}
          - {repo_id: 1, node_id: b, event: reopened}
          - {repo_id: 1, node_id: c, event: merged}
          - {repo_id: 1, node_id: d, event: convert_to_draft}
          - {repo_id: 1, node_id: e, event: ready_for_review}
          - {repo_id: 1, node_id: f, event: issue_type_changed, value: Bug, previous_value: Task}
          - {repo_id: 1, node_id: g, event: issue_type_removed, value: Bug}
          - {repo_id: 1, node_id: h, event: project_v2_item_status_changed, project_number: 3, value: Done}
          - {repo_id: 1, node_id: i, event: issue_field_added, field: Urgency, field_node_id: F5, value: High}
          - {repo_id: 1, node_id: j, event: issue_field_changed, field: Parts, options: '["a","b"]', previous_options: '["a"]'}
          - {repo_id: 1, node_id: k, event: unassigned, target: user1, target_type: User}
          - {repo_id: 1, node_id: l, event: review_requested, target: core, target_type: Team}
          - {repo_id: 1, node_id: m, event: labeled, label: "it's"}
          - {repo_id: 1, node_id: n, event: mentioned}
    expect:
      rows:
        - {node_id: a, field: state, action: set, value: closed, detail: not_planned, previous_value: null}
        - {node_id: b, field: state, action: set, value: open, detail: null, previous_value: null}
        - {node_id: c, field: state, action: set, value: merged, detail: null, previous_value: null}
        - {node_id: d, field: draft, action: set, value: "true", detail: null, previous_value: null}
        - {node_id: e, field: draft, action: set, value: "false", detail: null, previous_value: null}
        - {node_id: f, field: type, action: set, value: Bug, detail: null, previous_value: Task}
        - {node_id: g, field: type, action: set, value: null, detail: null, previous_value: Bug}
        - {node_id: h, field: "board:3", action: set, value: Done, detail: null, previous_value: null}
        - {node_id: i, field: "field:Priority", action: set, value: High, detail: null, previous_value: null}
        - {node_id: j, field: "field:Parts", action: set, value: '["a","b"]', detail: null, previous_value: '["a"]'}
        - {node_id: k, field: assignee, action: remove, value: user1, detail: User, previous_value: null}
        - {node_id: l, field: reviewer, action: add, value: core, detail: Team, previous_value: null}
        - {node_id: m, field: label, action: add, value: "it's", detail: null, previous_value: null}

  - name: a_field_starts_from_its_first_change_or_else_from_the_issue
    model: issue_field_history
    given:
      - *names
      - *fields
      - input: ref('stg_issues')
        rows:
          - {repo_id: 1, number: 1, state: closed, state_reason: completed, type: Epic, created_at: "2026-01-01",
             field_values: '[{"issue_field_id": 5, "value": "High"}]'}
          - {repo_id: 2, number: 1, state: closed, state_reason: not_planned, type: Bug, created_at: "2026-01-01",
             field_values: '[{"issue_field_id": 5, "value": 71, "single_select_option": {"name": "Low"}},
                             {"issue_field_id": 6, "value": null, "multi_select_options": [{"name": "a"}, {"name": "b"}]},
                             {"issue_field_id": 7, "issue_field_name": "Points", "value": 3}]'}
      - input: ref('item_events')
        rows:
          - {repo_id: 1, number: 1, item_type: issue, action: set, node_id: z, created_at: "2026-01-02", field: type, value: Bug, previous_value: Task}
          - {repo_id: 1, number: 1, item_type: issue, action: set, node_id: a, created_at: "2026-01-03", field: type, value: Epic, previous_value: Bug}
          - {repo_id: 1, number: 1, item_type: issue, action: set, node_id: b, created_at: "2026-01-04", field: "field:Priority", value: High}
          - {repo_id: 1, number: 1, item_type: issue, action: set, node_id: c, created_at: "2026-01-05", field: state, value: closed, detail: completed}
          - {repo_id: 1, number: 1, item_type: issue, action: add, node_id: d, created_at: "2026-01-05", field: label, value: bug}
          - {repo_id: 1, number: 2, item_type: pull, action: set, node_id: e, created_at: "2026-01-05", field: state, value: merged}
    expect:
      rows:
        - {repo_id: 1, field: type, value: Task, valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 1, field: type, value: Bug, valid_from: "2026-01-02", is_initial: false}
        - {repo_id: 1, field: type, value: Epic, valid_from: "2026-01-03", is_initial: false}
        - {repo_id: 1, field: "field:Priority", value: null, valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 1, field: "field:Priority", value: High, valid_from: "2026-01-04", is_initial: false}
        - {repo_id: 1, field: status, value: open, valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 1, field: status, value: "closed:completed", valid_from: "2026-01-05", is_initial: false}
        - {repo_id: 2, field: status, value: "closed:not_planned", valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 2, field: type, value: Bug, valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 2, field: "field:Priority", value: Low, valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 2, field: "field:Areas", value: '["a","b"]', valid_from: "2026-01-01", is_initial: true}
        - {repo_id: 2, field: "field:Points", value: "3", valid_from: "2026-01-01", is_initial: true}

  - name: a_file_has_an_extension_and_the_first_category_that_matches
    model: file_changes
    given:
      - *names
      - input: ref('stg_git_commits')
        rows: [{repo_id: 1, sha: a, author_email: User1@Example.com}]
      - input: ref('stg_commits_files')
        rows:
          - {repo_id: 1, sha: a, path: vendor/tests/a.json}
          - {repo_id: 1, sha: a, path: web/app.min.js}
          - {repo_id: 1, sha: a, path: tests/data.json}
          - {repo_id: 1, sha: a, path: src/a_test.go}
          - {repo_id: 1, sha: a, path: Cargo.lock}
          - {repo_id: 1, sha: a, path: v1.2/Makefile}
          - {repo_id: 1, sha: a, path: latest/contest.tar.gz}
          - {repo_id: 2, sha: a, path: without/commit.rs}
    expect:
      rows:
        - {path: vendor/tests/a.json, extension: json, category: vendored, person: user1@example.com}
        - {path: web/app.min.js, extension: js, category: vendored, person: user1@example.com}
        - {path: tests/data.json, extension: json, category: test, person: user1@example.com}
        - {path: src/a_test.go, extension: go, category: test, person: user1@example.com}
        - {path: Cargo.lock, extension: lock, category: config, person: user1@example.com}
        - {path: v1.2/Makefile, extension: null, category: config, person: user1@example.com}
        - {path: latest/contest.tar.gz, extension: gz, category: code, person: user1@example.com}

  - name: addresses_come_from_four_sources_and_an_ambiguous_login_gives_none
    model: account_emails
    given:
      - input: ref('stg_commits_authors')
        rows:
          - {author_id: 1, author_login: User1, author_email: One@Example.com, last_committed_at: "2026-01-09"}
          - {author_email: ci@example.com, last_committed_at: "2026-01-09"}
      - input: ref('stg_pulls_commits')
        rows:
          - {author_id: 1, author_login: User1, author_email: one@example.com, authored_at: "2026-01-05",
             committer_id: 2, committer_login: user2, committer_email: two@example.com, committed_at: "2026-01-06"}
      - input: ref('stg_git_commits')
        rows:
          - {author_email: one@example.com, authored_at: "2026-01-02"}
          - {author_email: 4+user4@users.noreply.github.com, authored_at: "2026-01-03"}
          - {author_email: user1@users.noreply.github.com, authored_at: "2026-01-04"}
          - {author_email: user2@users.noreply.github.com, authored_at: "2026-01-04"}  # ids 2 and 3
          - {author_email: user9@users.noreply.github.com, authored_at: "2026-01-04"}  # no id
      - input: ref('stg_members')
        rows: [{id: 3, login: user2, email: three@example.com}, {id: 6, login: user6}]
      - input: ref('stg_pulls_stats')
        rows: [{author_id: 5, author: user5, author_email: five@example.com}]
    expect:
      rows:
        - {account_id: 1, email: one@example.com, source: commit_author, first_seen_at: "2026-01-02"}
        - {account_id: 1, email: user1@users.noreply.github.com, source: no_reply, first_seen_at: "2026-01-04"}
        - {account_id: 2, email: two@example.com, source: pull_commit, first_seen_at: "2026-01-06"}
        - {account_id: 3, email: three@example.com, source: profile, first_seen_at: null}
        - {account_id: 4, email: 4+user4@users.noreply.github.com, source: no_reply, first_seen_at: "2026-01-03"}
        - {account_id: 5, email: five@example.com, source: profile, first_seen_at: null}

  - name: an_author_has_the_address_of_either_profile_and_may_be_a_bot
    model: pull_requests
    given:
      - *names
      - input: ref('stg_members')
        rows: [{id: 1, email: old@example.com}, {id: 2, email: two@example.com}, {id: 2}]
      - input: ref('stg_pulls_stats')
        rows: [{repo_id: 1, number: 1, author_email: one@example.com}]
      - input: ref('stg_pulls')
        rows:
          - {repo_id: 1, number: 1, author: user1, author_id: 1, author_type: User}
          - {repo_id: 1, number: 2, author: user2, author_id: 2}
          - {repo_id: 1, number: 3, author: "dependabot[bot]"}
          - {repo_id: 1, number: 4, author: Copilot, author_type: Bot}
          - {repo_id: 1, number: 5, author_type: User}
    expect:
      rows:
        - {number: 1, author_email: one@example.com, is_bot: false}
        - {number: 2, author_email: two@example.com, is_bot: false}
        - {number: 3, author_email: null, is_bot: true}
        - {number: 4, author_email: null, is_bot: true}
        - {number: 5, author_email: null, is_bot: null}
