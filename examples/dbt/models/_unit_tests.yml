unit_tests:
  - name: a_part_is_stale_after_36_hours_or_when_the_last_sync_missed_it
    model: freshness
    overrides:
      vars: {now: "2026-01-11 12:00:00"}
      macros:
        declared_kinds: {pulls: pulls, issues: issues, repos: "-/repos"}
    given:
      - input: ref('stg_kinds')
        rows: [{kind: pulls}, {kind: issues}]
      - input: ref('stg_status')
        rows:
          - {kind: pulls, repo_id: 1, rows: 5, synced_at: "2026-01-10 06:00:00"}
          - {kind: pulls, repo_id: 2, rows: 0, synced_at: "2026-01-10 00:00:00"}
          - {kind: pulls, repo_id: 3, rows: 5, synced_at: "2026-01-09 23:00:00"}
          - {kind: pulls, repo_id: 4, rows: 5}
          - {kind: pulls, repo_id: 5, rows: 0, problem: switched off}
          - {kind: pulls, repo_id: 6, rows: 0, synced_at: "2026-01-10 06:00:00", problem: refused}
    expect:
      rows:
        - {kind: pulls, repo_id: 1, state: fresh, age_hours: 30}
        - {kind: pulls, repo_id: 2, state: fresh, age_hours: 36}
        - {kind: pulls, repo_id: 3, state: stale, age_hours: 37}
        - {kind: pulls, repo_id: 4, state: stale, age_hours: null}
        - {kind: pulls, repo_id: 5, state: unread, age_hours: null}
        - {kind: pulls, repo_id: 6, state: unread, age_hours: 30}
        - {kind: issues, repo_id: null, state: stale, age_hours: null}
        - {kind: "-/repos", repo_id: null, state: not_synced, age_hours: null}
