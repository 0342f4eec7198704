with sightings as (
    select
        author_id as account_id, author_login as login, author_email as email,
        'commit_author' as source, last_committed_at as seen_at
    from {{ ref('stg_commits_authors') }}
    {%- for role, time in [('author', 'authored_at'), ('committer', 'committed_at')] %}
    union all
    select {{ role }}_id, {{ role }}_login, {{ role }}_email, 'pull_commit', {{ time }}
    from {{ ref('stg_pulls_commits') }}
    union all
    -- git knows no accounts, but it dates addresses and has no-reply ones.
    select null, null, {{ role }}_email, null, {{ time }} from {{ ref('stg_git_commits') }}
    {%- endfor %}
    union all
    select id, login, email, 'profile', null from {{ ref('stg_members') }}
    union all
    select author_id, author, author_email, 'profile', null from {{ ref('stg_pulls_stats') }}
),

addresses as (
    select lower(email) as email, min(seen_at) as first_seen_at
    from sightings
    where email <> ''
    group by all
),

no_reply as (
    select
        email,
        regexp_extract(email, '^(?:(\d+)\+)?([^@+]+)@users\.noreply\.github\.com$', ['id', 'login'])
            as stated
    from addresses
    where email like '%@users.noreply.github.com'
),

logins as (
    select login, min(account_id) as account_id
    from (
        select lower(login) as login, account_id from sightings
        union all
        select stated.login, try_cast(stated.id as bigint) from no_reply
    )
    group by login
    having count(distinct account_id) = 1
),

claims as (
    select distinct account_id, lower(email) as email, source from sightings
    union all
    select if(stated.id = '', logins.account_id, try_cast(stated.id as bigint)), email, 'no_reply'
    from no_reply
    left join logins on logins.login = stated.login
)

select
    account_id,
    email,
    arg_min(source, list_position(['commit_author', 'pull_commit', 'profile', 'no_reply'], source))
        as source,
    first_seen_at
from claims
join addresses using (email)
where account_id is not null
group by account_id, email, first_seen_at
