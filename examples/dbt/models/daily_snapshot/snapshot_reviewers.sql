with picture as (
    select
        {{ snapshot_date() }} as snapshot_date,
        names.repo as target_repository,
        repo_id,
        pull_number::bigint as pull_request_id,
        id as review_id,
        submitted_at as date_reviewed,
        author as reviewer_username,
        null::text as reviewer_email,
        state as status
    from {{ ref('stg_pulls_reviews') }}
    join {{ ref('stg_repo_names') }} as names using (repo_id)
    where author is not null
)

{{ with_age('picture', 'pulls/reviews') }}
