select
    names.repo,
    repo_id,
    id as review_id,
    pull_number,
    author as reviewer,
    author_id as reviewer_id,
    author_type as reviewer_type,
    state,
    state = 'APPROVED' as approved,
    submitted_at as reviewed_at
from {{ ref('stg_pulls_reviews') }}
join {{ ref('stg_repo_names') }} as names using (repo_id)
