select names.repo, commits.* exclude (repo)
from {{ ref('stg_git_commits') }} as commits
join {{ ref('stg_repo_names') }} as names using (repo_id)
