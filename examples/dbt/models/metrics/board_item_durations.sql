with repos as (
    select *, {{ is_read('-/projects/items', 'repos') }} as has_items from {{ ref('int_repositories') }} as repos
),

stays as (
    select
        repo_id, item_type, number, project_number as board_number, node_id as event, value as status,
        created_at as entered_at,
        lead(created_at) over (partition by repo_id, item_type, number, project_number order by created_at, node_id)
            as left_at
    from {{ ref('stg_timeline') }} as events
    where events.event = 'project_v2_item_status_changed'
),

placed as (
    select
        stays.*,
        repo,
        owning_teams,
        projects.title as board,
        -- The timelines do not say when an item was taken off its board.
        left_at is null and (projects.title is null or not has_items or exists (
            from {{ ref('stg_projects_items') }} as items
            where content_repo_id = stays.repo_id and content_number = stays.number
                and items.project_number = board_number
        )) as is_current
    from stays
    join repos using (repo_id)
    left join {{ ref('stg_projects') }} as projects
        on lower(projects.owner) = repos.owner and projects.number = board_number
)

select
    repo, repo_id, item_type, number, board_number, board, event, status, entered_at, left_at, is_current,
    {{ hours_between('entered_at', 'if(is_current, ' ~ utc_now() ~ ', left_at)') }} as hours,
    owning_teams
from placed
where status is not null
