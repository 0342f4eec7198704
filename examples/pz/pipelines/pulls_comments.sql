INSERT INTO {{ sink('wh', 'pulls_comments', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'pulls_comments') }}
where updated_at > coalesce({{ watermark('gh', 'pulls_comments') }}, timestamp '1970-01-01')
