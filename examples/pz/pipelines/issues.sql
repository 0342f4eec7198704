INSERT INTO {{ sink('wh', 'issues', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'issues') }}
