unit_tests:
  - name: under_pz_a_pull_keeps_its_newest_children_unless_newer_stats_count_none
    model: stg_pulls_conversation
    overrides:
      macros:
        is_warehouse: true
        read_kind: |
          select repo_id, pull_number, id, day::timestamp as pull_updated_at
          from (values
              (1, 1, 10, '2026-01-01'), (1, 1, 11, '2026-01-02'), (1, 1, 12, '2026-01-02'),
              (2, 1, 13, '2026-01-01'),
              (1, 2, 20, '2026-01-02'), (1, 3, 30, '2026-01-02'), (1, 4, 40, '2026-01-02'),
              (1, 5, 50, '2026-01-02')
          ) as landed (repo_id, pull_number, id, day)
    given:
      - input: ref('stg_pulls_stats')
        rows:
          - {repo_id: 1, number: 1, comments: 2, reviews: 0, updated_at: "2026-01-02"}
          - {repo_id: 1, number: 2, comments: 0, updated_at: "2026-01-01"}  # older
          - {repo_id: 1, number: 3, comments: 0, updated_at: "2026-01-02"}  # as new
          - {repo_id: 1, number: 4, comments: 0, updated_at: "2026-01-03"}  # newer
          - {repo_id: 1, number: 5, comments: null, updated_at: "2026-01-03"}  # unknown
          - {repo_id: 3, number: 1, comments: 0, updated_at: "2026-01-03"}  # another repository
    expect:
      rows: [{id: 11}, {id: 12}, {id: 13}, {id: 20}, {id: 50}]

  - name: a_deleted_author_is_null
    model: stg_issues_comments
    overrides:
      macros:
        read_kind: from (values (1, 'ghost', 10137), (2, 'user1', 7)) as landed (id, author, author_id)
    given: []
    expect:
      rows:
        - {id: 1, author: null, author_id: null}
        - {id: 2, author: user1, author_id: 7}

  - name: a_repository_is_owned_by_the_teams_that_can_write
    model: int_repositories
    given:
      - input: ref('stg_repo_names')
        rows: [{repo_id: 1, repo: Acme/api}, {repo_id: 2, repo: Acme/web}]
      - input: ref('freshness')
        rows:
          - {kind: teams, repo: Acme/api, repo_id: 1, state: fresh}
          - {kind: teams, repo: Acme/web, repo_id: 2, state: stale}
          - {kind: teams, repo: Acme/new, repo_id: 3, state: unread}
      - input: ref('stg_teams')
        rows:
          - {repo_id: 1, repo: Acme/a, slug: sre, permission: admin}
          - {repo_id: 1, repo: Acme/a, slug: core, permission: push}
          - {repo_id: 1, repo: Acme/a, slug: support, permission: triage}
          - {repo_id: 2, repo: Acme/web, slug: all, permission: pull}
      - {input: ref('stg_actions_runs'), rows: [{repo_id: 3, repo: Acme/new}]}
      - {input: ref('stg_actions_jobs'), rows: []}
      - {input: ref('stg_dependabot_alerts'), rows: []}
      - {input: ref('stg_code_scanning_alerts'), rows: []}
      - {input: ref('stg_secret_scanning_alerts'), rows: []}
      - {input: ref('stg_collaborators'), rows: []}
    expect:
      rows:
        - {repo: Acme/api, owner: acme, owning_teams: "[core, sre]"}
        - {repo: Acme/web, owner: acme, owning_teams: "[]"}
        - {repo: Acme/new, owner: acme, owning_teams: null}
