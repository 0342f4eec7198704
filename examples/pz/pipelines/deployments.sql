INSERT INTO {{ sink('wh', 'deployments', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'deployments') }}
