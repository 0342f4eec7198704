select names.repo, commits.* exclude (repo, pull_updated_at)
from {{ ref('stg_pulls_commits') }} as commits
join {{ ref('stg_repo_names') }} as names using (repo_id)
