INSERT INTO {{ sink('wh', 'members', strategy: 'replace') }}
select * from {{ source('gh', 'members') }}
