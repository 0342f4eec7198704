select names.repo, branches.* exclude (repo) rename (name as branch)
from {{ ref('stg_branches') }} as branches
join {{ ref('stg_repo_names') }} as names using (repo_id)
