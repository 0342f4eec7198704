INSERT INTO {{ sink('wh', 'commits_authors', strategy: 'merge', keys: ['repo_id', 'author_email']) }}
select * from {{ source('gh', 'commits_authors') }}
