with usage as (
    select
        *,
        -- The bill names a repository with or without its owner.
        case when repository like '%/%' then repository when repository <> '' then owner || '/' || repository end
            as billed_repo
    from {{ ref('stg_billing_usage') }}
),

repos as (
    select lower(repo) as name, arg_max(repos, repo_id) as it from {{ ref('int_repositories') }} as repos group by all
)

select
    usage.owner,
    cast(date_trunc('month', day) as date) as month,
    product,
    sku,
    coalesce(it.repo, billed_repo) as repo,
    it.repo_id,
    max(unit) as unit,
    sum(quantity) as quantity,
    sum(gross_amount) as gross_usd,
    sum(discount_amount) as discount_usd,
    sum(net_amount) as net_usd,
    it.owning_teams
from usage
left join repos on repos.name = lower(billed_repo)
group by all
