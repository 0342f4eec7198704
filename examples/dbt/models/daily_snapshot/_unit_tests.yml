unit_tests:
  - name: the_bug_id_is_the_first_whole_mention_below_the_limit
    model: snapshot_pull_requests
    given:
      - &undated
        input: ref('freshness')
        rows: []
      - &names
        input: ref('stg_repo_names')
        rows: [{repo_id: 1, repo: acme/api}, {repo_id: 2, repo: acme/web}]
      - input: ref('stg_pulls_reviews')
        rows: []
      - input: ref('stg_pulls')
        rows:
          - {repo_id: 1, number: 1, title: Bug 2048757 - x}
          - {repo_id: 1, number: 2, title: "bug#12"}
          - {repo_id: 1, number: 3, title: (B=12)}
          - {repo_id: 1, number: 4, title: debug 12}
          - {repo_id: 1, number: 5, title: bug 12a}
          - {repo_id: 1, number: 6, title: "bug 100000000, BUG  #99999999, bug 3"}
          - {repo_id: 1, number: 7, title: bug 99999999999999999999999 bug7}
          - {repo_id: 1, number: 8, title: "débug 1, ébug 2, bug 3é, bug 4_"}
          - {repo_id: 1, number: 9}
    expect:
      rows:
        - {pull_request_id: 1, bug_id: 2048757}
        - {pull_request_id: 2, bug_id: 12}
        - {pull_request_id: 3, bug_id: 12}
        - {pull_request_id: 4, bug_id: null}
        - {pull_request_id: 5, bug_id: null}
        - {pull_request_id: 6, bug_id: 99999999}
        - {pull_request_id: 7, bug_id: 7}
        - {pull_request_id: 8, bug_id: null}
        - {pull_request_id: 9, bug_id: null}

  - name: a_pull_is_approved_by_its_earliest_approval
    model: snapshot_pull_requests
    overrides:
      vars: {snapshot_date: "2026-02-01"}
    given:
      - *undated
      - *names
      - input: ref('stg_pulls')
        rows:
          - {repo_id: 1, number: 1, state: closed, merged_at: "2026-01-09"}
          - {repo_id: 2, number: 1, state: open}
      - input: ref('stg_pulls_reviews')
        rows:
          - {repo_id: 1, pull_number: 1, state: APPROVED, submitted_at: "2026-01-05"}
          - {repo_id: 1, pull_number: 1, state: APPROVED, submitted_at: "2026-01-04"}
          - {repo_id: 1, pull_number: 1, state: DISMISSED, submitted_at: "2026-01-03"}
    expect:
      rows:
        - {snapshot_date: "2026-02-01", target_repository: acme/api, current_status: closed,
           date_landed: "2026-01-09", date_approved: "2026-01-04"}
        - {snapshot_date: "2026-02-01", target_repository: acme/web, current_status: open,
           date_landed: null, date_approved: null}

  - name: a_file_takes_the_author_and_date_of_its_commit
    model: snapshot_commits
    given:
      - *undated
      - *names
      - input: ref('stg_pulls_commits')
        rows:
          - {repo_id: 1, pull_number: 1, sha: a, author_name: User One, author_login: user1,
             author_email: user1@example.com, authored_at: "2026-01-01", committed_at: "2026-01-02"}
          - {repo_id: 1, pull_number: 2, sha: a}
      - input: ref('stg_pulls_commits_files')
        rows:
          - {repo_id: 1, pull_number: 1, sha: a, path: a.rs, additions: 3, deletions: 1}
          - {repo_id: 1, pull_number: 1, sha: pushed_away, path: b.rs}
    expect:
      rows:
        - {pull_request_id: 1, commit_sha: a, date_created: "2026-01-01", author_username: User One,
           author_email: null, filename: a.rs, lines_added: 3, lines_removed: 1}

  - name: a_review_needs_an_author
    model: snapshot_reviewers
    given:
      - *undated
      - *names
      - input: ref('stg_pulls_reviews')
        rows:
          - {repo_id: 1, id: 1, author: user1, state: COMMENTED, submitted_at: "2026-01-01"}
          - {repo_id: 1, id: 2, state: APPROVED}
    expect:
      rows: [{review_id: 1, reviewer_username: user1, status: COMMENTED, date_reviewed: "2026-01-01"}]

  - name: a_comment_needs_an_author_and_a_body_and_counts_characters
    model: snapshot_comments
    given:
      - *undated
      - *names
      - input: ref('stg_pulls_conversation')
        rows:
          - {repo_id: 1, id: 1, author: user1, body: naïve 🚀}
          - {repo_id: 1, id: 2, author: user1, body: ""}
          - {repo_id: 1, id: 3, body: text}
    expect:
      rows: [{comment_id: 1, character_count: 7, status: null}]

  - name: rows_of_a_stale_repository_are_kept_and_marked
    model: snapshot_reviewers
    given:
      - input: ref('stg_repo_names')
        rows: [{repo_id: 1}, {repo_id: 2}, {repo_id: 3}]
      - input: ref('freshness')
        rows:
          - {kind: pulls/reviews, repo: acme/api, repo_id: 1, state: fresh, synced_at: "2026-01-10"}
          - {kind: pulls/reviews, repo: acme/web, repo_id: 2, state: stale, synced_at: "2026-01-07"}
          - {kind: issues, repo: acme/api, repo_id: 1, state: stale, synced_at: "2026-01-01"}
      - input: ref('stg_pulls_reviews')
        rows: [{repo_id: 1, id: 1, author: user1}, {repo_id: 2, id: 2, author: user1}, {repo_id: 3, id: 3, author: user1}]
    expect:
      rows:
        - {review_id: 1, is_stale: false, synced_at: "2026-01-10"}
        - {review_id: 2, is_stale: true, synced_at: "2026-01-07"}
        - {review_id: 3, is_stale: true, synced_at: null}  # no longer a target
