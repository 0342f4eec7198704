{%- set levels = "['read', 'triage', 'write', 'maintain', 'admin']" %}

with repos as (
    select
        *,
        {{ is_read('-/members', 'repos') }} as has_members,
        {{ is_read('teams', 'repos') }} and {{ is_read('-/teams/members', 'repos') }}
            and base_permission is not null as has_other_grants
    from {{ ref('int_repositories') }} as repos
    left join (
        select lower(owner) as owner, default_repository_permission as base_permission from {{ ref('stg_profile') }}
    ) using (owner)
),

members as (
    select lower(owner) as owner, id as account_id, login, role from {{ ref('stg_members') }}
),

listed as (
    select
        repo_id, user_id as account_id, login, 'team' as granted_by, slug as granted_to,
        case permission when 'pull' then 'read' when 'push' then 'write' else permission end as permission
    from {{ ref('stg_teams') }} as teams
    join {{ ref('stg_teams_members') }} on team_id = teams.id
    union all
    select repo_id, account_id, login, 'owner', owner, 'admin'
    from repos join members using (owner)
    where role = 'admin'
    union all
    select repo_id, account_id, login, 'base', owner, base_permission
    from repos join members using (owner)
    where role <> 'admin' and base_permission <> 'none'
),

collaborators as (
    select
        repo_id, id as account_id, login, role,
        -- A custom role has only these to say how high it is.
        case when can_admin then 5 when can_maintain then 4 when can_push then 3 when can_triage then 2 else 1 end
            as level
    from {{ ref('stg_collaborators') }}
),

-- GitHub gives only an account's highest role. What no listed grant explains, it has in its own name.
unexplained as (
    from collaborators
    anti join listed
        on listed.repo_id = collaborators.repo_id and listed.account_id = collaborators.account_id
        and (permission = role or list_position({{ levels }}, permission) >= level + (role not in {{ levels }})::integer)
),

grants as (
    from listed
    union all
    select repo_id, account_id, login, null, login, role from unexplained
)

select
    repo,
    grants.repo_id,
    grants.account_id,
    grants.login,
    case when has_members then members.account_id is null end as is_outside,
    coalesce(granted_by, if(has_members and has_other_grants or is_outside, 'direct', 'unknown')) as granted_by,
    granted_to,
    permission,
    collaborators.role as effective_permission
from grants
join repos using (repo_id)
left join members on members.owner = repos.owner and members.account_id = grants.account_id
left join collaborators on collaborators.repo_id = grants.repo_id and collaborators.account_id = grants.account_id
