with comments as (
    select
        repo_id, false as is_inline, id, issue_number as pull_number, author, author_id, body,
        created_at, updated_at, null as path, null as line
    from {{ ref('stg_issues_comments') }} as comments
    semi join {{ ref('stg_pulls') }} as pulls
        on pulls.repo_id = comments.repo_id and pulls.number = comments.issue_number
    union all
    select
        repo_id, true, id, pull_number, author, author_id, body,
        created_at, updated_at, path, coalesce(line, original_line)
    from {{ ref('stg_pulls_comments') }}
)

select names.repo, comments.*
from comments
join {{ ref('stg_repo_names') }} as names using (repo_id)
