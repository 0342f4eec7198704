INSERT INTO {{ sink('wh', 'pulls_timeline', strategy: 'merge', keys: ['repo_id', 'number', 'node_id']) }}
select * from {{ source('gh', 'pulls_timeline') }}
