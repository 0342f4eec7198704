name: pz_github
version: 0.1.0
profile: pz_github
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false
  version_check: false

on-run-start: "{{ create_snapshot_log() }}"
on-run-end: "{{ drop_tables_without_kinds(results) }}"

models:
  pz_github:
    +materialized: table
    staging:
      +schema: staging
    daily_snapshot:
      +materialized: daily_snapshot
