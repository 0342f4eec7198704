INSERT INTO {{ sink('wh', 'pulls_commits', strategy: 'merge', keys: ['repo_id', 'pull_number', 'sha']) }}
select * from {{ source('gh', 'pulls_commits') }}
