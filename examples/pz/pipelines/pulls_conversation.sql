INSERT INTO {{ sink('wh', 'pulls_conversation', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'pulls_conversation') }}
