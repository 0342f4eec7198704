INSERT INTO {{ sink('wh', 'branches', strategy: 'replace') }}
select * from {{ source('gh', 'branches') }}
