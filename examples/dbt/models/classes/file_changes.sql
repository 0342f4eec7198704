{#- The first category with a pattern that matches the path in lower case, after a leading slash. #}
{%- set categories = {
    'vendored': [
        '/(vendor|vendored|third[_-]?party|node_modules|dist|generated|__generated__)/',
        '[.](min[.]js|min[.]css|js[.]map|pb[.]go|pb[.]cc|pb[.]h|g[.]dart|designer[.]cs)$',
        '(_pb2|_pb2_grpc|[._]generated)[.][^/.]+$',
    ],
    'test': [
        '/(tests?|specs?|__tests__|testdata|e2e)/',
        '/(test_[^/]+|conftest[.]py)$',
        '[._](tests?|spec)[.][^/.]+$',
    ],
    'config': [
        '[.](json|ya?ml|toml|ini|cfg|conf|properties|lock)$',
        '/([.][^/]+|dockerfile|makefile|go[.]mod|go[.]sum|pom[.]xml|requirements[^/]*[.]txt)$',
    ],
} %}

select
    names.repo,
    repo_id,
    sha,
    path,
    previous_path,
    nullif(regexp_extract(path, '\.([^./]*)$', 1), '') as extension,
    status,
    files.additions,
    files.deletions,
    previous_blob_sha,
    blob_sha,
    case
        {%- for category, patterns in categories.items() %}
        when regexp_matches('/' || lower(path), '{{ patterns | join("|") }}') then '{{ category }}'
        {%- endfor %}
        else 'code'
    end as category,
    nullif(lower(commits.author_email), '') as person,
    commits.committed_at
from {{ ref('stg_commits_files') }} as files
join {{ ref('stg_git_commits') }} as commits using (repo_id, sha)
join {{ ref('stg_repo_names') }} as names using (repo_id)
