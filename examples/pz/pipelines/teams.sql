INSERT INTO {{ sink('wh', 'teams', strategy: 'replace') }}
select * from {{ source('gh', 'teams') }}
