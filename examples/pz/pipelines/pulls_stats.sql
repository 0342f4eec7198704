INSERT INTO {{ sink('wh', 'pulls_stats', strategy: 'merge', keys: ['repo_id', 'number']) }}
select * from {{ source('gh', 'pulls_stats') }}
