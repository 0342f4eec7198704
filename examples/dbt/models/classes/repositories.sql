select
    full_name as repo,
    id as repo_id,
    * exclude (full_name, id, node_id) rename (fork as is_fork, archived as is_archived, size as size_kb)
from {{ ref('stg_repos') }}
