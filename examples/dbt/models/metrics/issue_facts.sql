select items.* exclude (item_type), issues.state_reason, issues.type, issues.comments as comment_count
from {{ ref('int_items') }} as items
join {{ ref('stg_issues') }} as issues using (repo_id, number)
where items.item_type = 'issue'
