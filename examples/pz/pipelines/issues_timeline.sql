INSERT INTO {{ sink('wh', 'issues_timeline', strategy: 'merge', keys: ['repo_id', 'number', 'node_id']) }}
select * from {{ source('gh', 'issues_timeline') }}
