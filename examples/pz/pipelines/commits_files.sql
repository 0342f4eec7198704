INSERT INTO {{ sink('wh', 'commits_files', strategy: 'merge', keys: ['repo_id', 'sha', 'path']) }}
select * from {{ source('gh', 'commits_files') }}
