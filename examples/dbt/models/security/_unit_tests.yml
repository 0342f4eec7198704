unit_tests:
  - name: three_scanners_have_one_set_of_states
    model: alert_facts
    overrides:
      vars: {now: "2026-01-11 00:00:00"}
    given:
      - input: ref('int_repositories')
        rows: [{repo_id: 1, repo: acme/api}]
      - input: ref('stg_dependabot_alerts')
        rows:
          - {repo_id: 1, number: 1, state: fixed, severity: critical, created_at: "2026-01-01", fixed_at: "2026-01-03 12:00:00"}
          - {repo_id: 1, number: 2, state: auto_dismissed, severity: moderate, created_at: "2026-01-01", auto_dismissed_at: "2026-01-02"}
          - {repo_id: 1, number: 3, state: open, severity: low, created_at: "2026-01-01", fixed_at: "2026-01-02"}  # came back
      - input: ref('stg_code_scanning_alerts')
        rows:
          - {repo_id: 1, number: 1, state: fixed, security_severity: high, dismissed_reason: won't fix,
             created_at: "2026-01-01", dismissed_at: "2026-01-02", fixed_at: "2026-01-07"}
          - {repo_id: 1, number: 2, created_at: "2026-01-08"}
      - input: ref('stg_secret_scanning_alerts')
        rows:
          - {repo_id: 1, number: 1, state: resolved, resolution: revoked, created_at: "2026-01-01", resolved_at: "2026-01-01 06:00:00"}
          - {repo_id: 1, number: 2, state: resolved, resolution: used_in_tests, created_at: "2026-01-01", updated_at: "2026-01-05"}
    expect:
      format: csv
      rows: |
        scanner,number,severity,state,dismissed_reason,days_open,days_to_fix
        dependabot,1,critical,fixed,,2.5,2.5
        dependabot,2,medium,dismissed,auto_dismissed,1,
        dependabot,3,low,open,,10,
        code_scanning,1,high,fixed,,1,6
        code_scanning,2,unrated,open,,3,
        secret_scanning,1,unrated,fixed,,0.25,0.25
        secret_scanning,2,unrated,dismissed,used_in_tests,4,

  - name: an_alert_is_open_at_the_end_of_each_week_before_it_closes
    model: weekly_alerts
    overrides:
      vars: {now: "2026-02-04 00:00:00"}
    given:
      - input: ref('alert_facts')
        format: sql
        rows: |
          select 'acme/api' as repo, 1 as repo_id, 'dependabot' as scanner, 'high' as severity, ['core'] as owning_teams, *
          from (values
              ('open', timestamp '2026-01-01', null, null),
              ('fixed', timestamp '2026-01-05', timestamp '2026-01-12', 7),
              ('fixed', timestamp '2026-01-13', timestamp '2026-01-15', 2),
              ('dismissed', timestamp '2026-01-18', timestamp '2026-01-20', null)
          ) as alerts (state, created_at, closed_at, days_to_fix)
    expect:
      format: csv
      rows: |
        week,opened,fixed,dismissed,open,open_over_30_days,open_over_90_days,oldest_open_days,days_to_fix_median
        2025-12-29,1,0,0,1,0,0,4,
        2026-01-05,1,0,0,2,0,0,11,
        2026-01-12,2,2,0,2,0,0,18,4.5
        2026-01-19,0,0,1,1,0,0,25,
        2026-01-26,0,0,0,1,1,0,32,
        2026-02-02,0,0,0,1,1,0,34,

  - name: what_no_team_or_membership_explains_is_a_direct_grant
    model: repository_access
    given:
      - input: ref('int_repositories')
        rows: [{repo_id: 1, repo: acme/api, owner: acme}, {repo_id: 2, repo: acme/web, owner: acme}]
      - input: ref('freshness')
        rows:
          - {kind: "-/members", repo: Acme, state: fresh}
          - {kind: "-/teams/members", repo: Acme, state: fresh}
          - {kind: teams, repo: acme/api, repo_id: 1, state: fresh}
          - {kind: teams, repo: acme/web, repo_id: 2, state: unread}
      - input: ref('stg_profile')
        rows: [{owner: Acme, default_repository_permission: read}]
      - input: ref('stg_members')
        rows:
          - {owner: Acme, id: 1, login: user1, role: admin}
          - {owner: Acme, id: 2, login: user2, role: member}
          - {owner: Acme, id: 3, login: user3, role: member}
          - {owner: other, id: 4, login: user4, role: admin}
      - input: ref('stg_teams')
        rows: [{repo_id: 1, id: 9, slug: core, permission: push}]
      - input: ref('stg_teams_members')
        rows: [{team_id: 9, user_id: 2, login: user2}, {team_id: 9, user_id: 3, login: user3}, {team_id: 8, user_id: 1, login: user1}]
      - input: ref('stg_collaborators')
        rows:
          - {repo_id: 1, id: 1, login: user1, role: admin, can_admin: true}
          - {repo_id: 1, id: 2, login: user2, role: write, can_push: true}
          - {repo_id: 1, id: 3, login: user3, role: releaser, can_push: true}
          - {repo_id: 2, id: 2, login: user2, role: write, can_push: true}
          - {repo_id: 2, id: 4, login: user4, role: read}
    expect:
      format: csv
      rows: |
        repo,login,is_outside,granted_by,granted_to,permission,effective_permission
        acme/api,user1,false,owner,acme,admin,admin
        acme/api,user2,false,base,acme,read,write
        acme/api,user2,false,team,core,write,write
        acme/api,user3,false,base,acme,read,releaser
        acme/api,user3,false,team,core,write,releaser
        acme/api,user3,false,direct,user3,releaser,releaser
        acme/web,user1,false,owner,acme,admin,
        acme/web,user2,false,base,acme,read,write
        acme/web,user2,false,unknown,user2,write,write
        acme/web,user3,false,base,acme,read,
        acme/web,user4,true,direct,user4,read,read

  - name: a_default_branch_lacks_review_only_if_no_rule_can_require_it
    model: repository_controls
    given:
      - input: ref('stg_repos')
        format: csv
        rows: |
          id,node_id,owner,name,full_name,default_branch
          1,R1,acme,api,acme/api,main
          2,R2,acme,web,acme/web,main
          3,R3,acme,Svc.a,acme/Svc.a,release/1/x
          4,R4,acme,svc.old,acme/svc.old,release/1
          5,R5,acme,svcxb,acme/svcxb,release/1
          6,R6,acme,pay,acme/pay,main
          7,R7,acme,new,acme/new,main
          8,R8,other,svc.a,other/svc.a,main
      - input: ref('freshness')
        rows:
          - {kind: rulesets, state: undated}
          - {kind: branches/protection, state: undated}
          - {kind: "-/rulesets", repo: acme, state: fresh}
          - {kind: "-/rulesets", repo: other, state: unread}
      - input: ref('stg_rulesets')
        format: csv
        rows: |
          repo_id,name,target,enforcement,include_refs,exclude_refs,rules,required_approvals,bypass_actors
          1,Review,branch,active,[~DEFAULT_BRANCH],[],"[pull_request, required_status_checks]",2,1
          2,Trial,branch,evaluate,[~ALL],[],[pull_request],1,0
          2,Others,branch,active,[~ALL],[refs/heads/m?in],[pull_request],1,0
          2,Tags,tag,active,[~ALL],[],[non_fast_forward],,0
          4,No approval,branch,active,[~ALL],[],[pull_request],0,0
          5,One level,branch,active,"[refs/heads/*, '[']",[],[pull_request],1,0
      - input: ref('stg_owner_rulesets')
        rows:
          - {id: 1, owner: acme, name: Services, target: branch, enforcement: active, include_refs: "[refs/heads/release/**/*]",
             include_repos: "[svc.*]", exclude_repos: "[*old]", rules: "[pull_request]", required_approvals: 1, bypass_actors: 1}
          - {id: 2, owner: acme, name: History, target: branch, enforcement: active, include_refs: "[~ALL]",
             repo_node_ids: "[R4]", rules: "[non_fast_forward]"}
          - {id: 3, owner: acme, name: Critical, target: branch, enforcement: active, include_refs: "[refs/heads/main]",
             include_properties: '[{"name": "tier", "propertyValues": ["1"]}]',
             exclude_properties: '[{"name": "tags", "propertyValues": ["demo"]}]',
             rules: "[pull_request]", required_approvals: 3, bypass_actors: 0}
      - input: ref('stg_properties_values')
        rows:
          - {repo_id: 1, property_name: tier, value: '"2"'}
          - {repo_id: 2, property_name: tier, value: '"1"'}
          - {repo_id: 2, property_name: tags, value: '["go", "demo"]'}
          - {repo_id: 6, property_name: tier, value: '"1"'}
          - {repo_id: 6, property_name: tags, value: '["go"]'}
      - input: ref('stg_branches_protection')
        format: csv
        rows: |
          repo_id,id,pattern,branches,requires_reviews,required_approvals,requires_checks,allows_force_pushes,applies_to_admins
          1,1,main,[main],true,1,false,true,true
          2,2,*,[main],true,1,true,true,true
          2,3,main,[main],false,,false,false,true
    expect:
      format: csv
      rows: |
        repo,requires_review,required_approvals,review_can_be_bypassed,requires_checks,blocks_force_pushes,review_rules,unread_kinds
        acme/api,true,2,false,true,false,"[branch protection: main, ruleset: Review]",[]
        acme/web,false,0,,false,true,[],[]
        acme/Svc.a,true,1,true,false,false,[organisation ruleset: Services],[]
        acme/svc.old,false,0,,false,true,[],[]
        acme/svcxb,false,0,,false,false,[],[]
        acme/pay,true,3,false,false,false,[organisation ruleset: Critical],[]
        acme/new,,,,false,false,[],[]
        other/svc.a,,,,,,[],[-/rulesets]
