INSERT INTO {{ sink('wh', 'issue_fields', strategy: 'replace') }}
select * from {{ source('gh', 'issue_fields') }}
