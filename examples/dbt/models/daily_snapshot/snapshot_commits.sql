with picture as (
    select
        {{ snapshot_date() }} as snapshot_date,
        names.repo as target_repository,
        repo_id,
        pull_number::bigint as pull_request_id,
        sha as commit_sha,
        authored_at as date_created,
        author_name as author_username,
        null::text as author_email,
        path as filename,
        additions as lines_added,
        deletions as lines_removed
    from {{ ref('stg_pulls_commits_files') }}
    join {{ ref('stg_pulls_commits') }} using (repo_id, pull_number, sha)
    join {{ ref('stg_repo_names') }} as names using (repo_id)
)

{{ with_age('picture', 'pulls/commits/files') }}
