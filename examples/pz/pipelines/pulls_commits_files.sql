INSERT INTO {{ sink('wh', 'pulls_commits_files', strategy: 'merge', keys: ['repo_id', 'pull_number', 'sha', 'path']) }}
select * from {{ source('gh', 'pulls_commits_files') }}
