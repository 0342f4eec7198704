INSERT INTO {{ sink('wh', 'issues_comments', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'issues_comments') }}
