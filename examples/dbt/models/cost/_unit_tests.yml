unit_tests:
  - name: a_seat_is_idle_after_28_days_without_use
    model: copilot_adoption
    given:
      - input: ref('freshness')
        rows: [{kind: "-/copilot/users", repo: acme, state: fresh}, {kind: "-/teams/members", repo: acme, state: fresh}]
      - input: ref('stg_teams_members')
        rows: [{owner: acme, user_id: 1, team_slug: core}]
      - input: ref('stg_copilot_seats')
        format: csv
        rows: |
          owner,day,user_id,created_at,last_activity_at
          acme,2026-01-02,1,2025-06-01,
          acme,2026-01-29,1,2025-06-01,
          acme,2026-01-29,2,2025-06-01,2026-01-01 23:00:00
          acme,2026-01-29,3,2025-06-01,2026-01-02 01:00:00
          acme,2026-01-29,4,2026-01-20,
          other,2026-01-05,1,2025-06-01,
      - input: ref('stg_copilot_users')
        rows:
          - {owner: acme, user_id: 1, day: "2026-01-01"}
          - {owner: acme, user_id: 1, day: "2026-01-02"}
          - {owner: acme, user_id: 1, day: "2026-01-10"}
          - {owner: acme, user_id: 1, day: "2026-01-20"}
          - {owner: acme, user_id: 4, day: "2026-01-30"}
    expect:
      # The 28 days that end on the 29th begin on the 2nd.
      format: csv
      rows: |
        owner,day,account_id,is_latest,state,last_active_on,active_days,teams
        acme,2026-01-02,1,false,active,2026-01-02,2,[core]
        acme,2026-01-29,1,true,active,2026-01-20,3,[core]
        acme,2026-01-29,2,true,idle,2026-01-01,0,[]
        acme,2026-01-29,3,true,active,2026-01-02,0,[]
        acme,2026-01-29,4,true,new,,0,[]
        other,2026-01-05,1,true,idle,,,

  - name: a_month_sums_the_days_of_a_product_and_repository
    model: monthly_cost
    given:
      - input: ref('int_repositories')
        rows: [{repo_id: 1, repo: acme/API}]
      - input: ref('stg_billing_usage')
        format: csv
        rows: |
          owner,day,product,sku,repository,quantity,gross_amount,discount_amount,net_amount
          acme,2026-01-01,actions,Linux,api,10,0.1,0.1,0
          acme,2026-01-31,actions,Linux,acme/api,20,0.2,0,0.2
          acme,2026-02-01,actions,Linux,api,5,0.05,0,0.05
          acme,2026-01-05,actions,Linux,gone,1,0.01,0,0.01
          acme,2026-01-05,copilot,Business,,2,38,0,38
    expect:
      format: csv
      rows: |
        month,product,repo,repo_id,quantity,gross_usd,discount_usd,net_usd
        2026-01-01,actions,acme/API,1,30,0.3,0.1,0.2
        2026-02-01,actions,acme/API,1,5,0.05,0,0.05
        2026-01-01,actions,acme/gone,,1,0.01,0,0.01
        2026-01-01,copilot,,,2,38,0,38
