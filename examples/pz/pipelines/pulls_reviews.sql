INSERT INTO {{ sink('wh', 'pulls_reviews', strategy: 'merge', keys: ['id']) }}
select * from {{ source('gh', 'pulls_reviews') }}
