select
    items.* exclude (item_type, author_teams, is_bot, author_email),
    issues.state_reason,
    issues.type,
    issues.comments as comment_count,
    author_teams,
    is_bot,
    author_email
from {{ ref('int_items') }} as items
join {{ ref('stg_issues') }} as issues using (repo_id, number)
where items.item_type = 'issue'
