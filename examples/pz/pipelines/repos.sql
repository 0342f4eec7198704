INSERT INTO {{ sink('wh', 'repos', strategy: 'replace') }}
select * from {{ source('gh', 'repos') }}
