{#- RE2's \b knows only ASCII, so whole words are cut out first and then matched in full. #}
{%- set mention = '(?:bug|b=)[\\s\\pZ]*#?' %}

with approvals as (
    select repo_id, pull_number as number, min(submitted_at) as approved_at
    from {{ ref('stg_pulls_reviews') }}
    where state = 'APPROVED'
    group by all
),

pulls as (
    select
        *,
        [
            try_cast(regexp_extract(words, '(?i)^{{ mention }}(\d+)$', 1) as bigint)
            for words in regexp_extract_all(title, '(?i)[\pL\pN_]*{{ mention }}\d[\pL\pN_]*')
        ] as bug_ids
    from {{ ref('stg_pulls') }}
),

picture as (
    select
        {{ snapshot_date() }} as snapshot_date,
        names.repo as target_repository,
        repo_id,
        number::bigint as pull_request_id,
        state as current_status,
        created_at as date_created,
        updated_at as date_modified,
        merged_at as date_landed,
        approved_at as date_approved,
        labels,
        [id for id in bug_ids if id < 100000000][1] as bug_id
    from pulls
    left join approvals using (repo_id, number)
    join {{ ref('stg_repo_names') }} as names using (repo_id)
)

{{ with_age('picture', 'pulls') }}
