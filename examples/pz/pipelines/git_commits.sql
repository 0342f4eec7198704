INSERT INTO {{ sink('wh', 'git_commits', strategy: 'merge', keys: ['repo_id', 'sha']) }}
select * from {{ source('gh', 'git_commits') }}
