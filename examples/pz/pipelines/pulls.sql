INSERT INTO {{ sink('wh', 'pulls', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'pulls') }}
