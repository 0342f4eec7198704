with pulls as (
    select items.* exclude (item_type), pulls.draft, pulls.merged_at, pulls.base_ref
    from {{ ref('int_items') }} as items
    join {{ ref('stg_pulls') }} as pulls using (repo_id, number)
    where items.item_type = 'pull'
),

reviews as (
    select repo_id, pull_number as number, author, author_id, author_type, state, submitted_at
    from {{ ref('stg_pulls_reviews') }}
    where submitted_at is not null
),

events as (
    select repo_id, number, event, target, target_id, target_type, created_at
    from {{ ref('stg_pulls_timeline') }}
),

review_totals as (
    select
        repo_id,
        number,
        count(*) as review_count,
        list_sort(list_distinct(list(reviews.author))) as reviewers,
        min(submitted_at) filter (
            author_type is distinct from 'Bot'
            and coalesce(reviews.author_id <> pulls.author_id, reviews.author is distinct from pulls.author)
        ) as first_peer_review_at
    from reviews
    join pulls using (repo_id, number)
    group by repo_id, number
),

-- A pull that became ready only after its first review has waited since its creation.
readiness as (
    select repo_id, number, max(created_at) as ready_at
    from events
    join review_totals using (repo_id, number)
    where event = 'ready_for_review' and created_at <= first_peer_review_at
    group by all
),

requests as (
    select
        repo_id,
        number,
        target,
        target_id,
        target_type,
        min(created_at) filter (event = 'review_requested') as requested_at,
        -- In one second, a removal and a request are a request that was made again.
        last(event order by created_at, event = 'review_requested') = 'review_requested' as stands
    from events
    where event in ('review_requested', 'review_request_removed')
    group by repo_id, number, target, target_id, target_type
),

request_totals as (
    select
        repo_id,
        number,
        min(requested_at) as first_requested_at,
        list_sort(list_distinct(list(if(stands, target, null)))) as requested_reviewers
    from requests
    group by repo_id, number
),

answers as (
    select
        reviews.repo_id,
        reviews.number,
        min(submitted_at) as by_anyone_at,
        min(submitted_at) filter (state <> 'DISMISSED' and submitted_at >= requested_at) as by_requested_at
    from reviews
    join request_totals using (repo_id, number)
    left join requests
        on requests.repo_id = reviews.repo_id and requests.number = reviews.number
        -- A team's id can equal a user's.
        and requests.target_id = reviews.author_id and requests.target_type = reviews.author_type
    where submitted_at >= first_requested_at
    group by all
),

clocks as (
    select
        *,
        coalesce(ready_at, created_at) as waiting_since,
        coalesce(by_anyone_at, now) as reviewed_at,
        case when now is not null then least(by_requested_at, closed_at, now) end as acted_at
    from pulls
    -- If reviews are not synced, nothing says that a wait goes on.
    cross join (select {{ if_synced('pulls_reviews', utc_now()) }} as now)
    left join review_totals using (repo_id, number)
    left join readiness using (repo_id, number)
    left join request_totals using (repo_id, number)
    left join answers using (repo_id, number)
)

select
    pulls.* exclude (author_teams, is_bot, author_email, base_ref),
    stats.comments as comment_count,
    coalesce(reviewers, {{ if_synced('pulls_reviews', '[]') }}) as reviewers,
    coalesce(requested_reviewers, {{ if_synced('pulls_timeline', '[]') }}) as requested_reviewers,
    coalesce(review_count, {{ if_synced('pulls_reviews', 0) }}) as review_count,
    first_requested_at,
    first_peer_review_at,
    {{ hours_between('waiting_since', 'first_peer_review_at') }} as review_wait_hours,
    {{ hours_between('first_requested_at', 'reviewed_at') }} as hours_to_first_review,
    {{ hours_between('first_requested_at', 'acted_at') }} as hours_to_first_action,
    {{ hours_between('first_requested_at', 'pulls.merged_at') }} as hours_to_merge,
    pulls.author_teams,
    pulls.is_bot,
    coalesce(stats.author_email, pulls.author_email) as author_email,
    pulls.base_ref
from pulls
join clocks using (repo_id, number)
left join {{ ref('stg_pulls_stats') }} as stats using (repo_id, number)
