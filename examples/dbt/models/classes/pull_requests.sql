select
    names.repo,
    repo_id,
    number,
    pulls.title,
    pulls.body,
    case when pulls.merged_at is not null then 'MERGED' else upper(pulls.state) end as state,
    pulls.author,
    coalesce(pulls.author_id, stats.author_id) as author_id,
    coalesce(stats.author_email, members.email) as author_email,
    pulls.head_ref,
    pulls.base_ref,
    pulls.created_at,
    pulls.updated_at,
    pulls.closed_at,
    pulls.merged_at,
    -- Before a merge, GitHub names a trial merge here.
    case when pulls.merged_at is not null then pulls.merge_commit_sha end as merge_commit_sha,
    stats.changed_files,
    stats.additions,
    stats.deletions,
    {{ hours_between('pulls.created_at', 'pulls.merged_at') }} as cycle_hours,
    {{ is_bot('pulls') }} as is_bot
from {{ ref('stg_pulls') }} as pulls
left join {{ ref('stg_pulls_stats') }} as stats using (repo_id, number)
join {{ ref('stg_repo_names') }} as names using (repo_id)
left join (select id, max(email) as email from {{ ref('stg_members') }} group by id) as members
    on members.id = pulls.author_id
