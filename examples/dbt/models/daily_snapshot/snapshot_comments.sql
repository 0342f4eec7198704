with picture as (
    select
        {{ snapshot_date() }} as snapshot_date,
        names.repo as target_repository,
        repo_id,
        pull_number::bigint as pull_request_id,
        id as comment_id,
        created_at as date_created,
        author as author_username,
        null::text as author_email,
        length(body) as character_count,
        null::text as status
    from {{ ref('stg_pulls_conversation') }}
    join {{ ref('stg_repo_names') }} as names using (repo_id)
    where author is not null and body <> ''
)

{{ with_age('picture', 'pulls/conversation') }}
