INSERT INTO {{ sink('wh', 'deployments_statuses', strategy: 'merge', keys: ['node_id']) }}
select * from {{ source('gh', 'deployments_statuses') }}
