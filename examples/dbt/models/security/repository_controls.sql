{%- set kinds = ['branches/protection', 'rulesets', '-/rulesets'] %}

with repos as (
    select
        full_name as repo, id as repo_id, node_id, lower(owner) as owner, lower(name) as repo_name,
        default_branch, visibility, archived as is_archived
    from {{ ref('stg_repos') }}
),

properties as (
    select
        repo_id,
        property_name,
        if(json_type(value) = 'ARRAY', value ->> '$[*]', [value ->> '$']) as held
    from {{ ref('stg_properties_values') }}
),

property_conditions as (
    {%- for side in ['include', 'exclude'] %}
    {{ 'union all' if not loop.first }}
    select
        id, lower(owner) as owner, {{ loop.first }} as must_match,
        unnest(from_json({{ side }}_properties, '[{"name": "text", "propertyValues": ["text"]}]'), recursive := true)
    from {{ ref('stg_owner_rulesets') }}
    {%- endfor %}
),

-- Null if it depends on a property that the copy lacks.
chosen_by_property as (
    select
        id,
        repos.repo_id,
        case
            when bool_or(list_has_any(held, propertyValues) <> must_match) then false
            when count(held) = count(*) then true
        end as applies
    from property_conditions
    join repos using (owner)
    left join properties on properties.repo_id = repos.repo_id and property_name = name
    group by all
),

rulesets as (
    select *, 'ruleset' as sort, true as applies from {{ ref('stg_rulesets') }}
    union all by name
    select
        rulesets.*,
        repos.repo_id,
        'organisation ruleset' as sort,
        case
            when by_property.id is not null then by_property.applies
            when len(repo_node_ids) > 0 then node_id in repo_node_ids
            else {% for side in ['include', 'exclude'] %}{{ ' and not ' if not loop.first }}coalesce(list_bool_or([
                it = '~ALL' or {{ fnmatch('repo_name', 'lower(it)') }} for it in {{ side }}_repos
            ]), false){% endfor %}
        end as applies
    from {{ ref('stg_owner_rulesets') }} as rulesets
    join repos on repos.owner = lower(rulesets.owner)
    left join chosen_by_property as by_property on by_property.id = rulesets.id and by_property.repo_id = repos.repo_id
),

rules as (
    select
        repo_id,
        applies,
        sort || ': ' || name as rule,
        if('pull_request' in rules, coalesce(required_approvals, 0), 0) as approvals,
        coalesce(requires_code_owner_review, false) as requires_code_owner_review,
        'required_status_checks' in rules as requires_checks,
        'non_fast_forward' in rules as blocks_force_pushes,
        bypass_actors > 0 as can_be_bypassed
    from rulesets
    join repos using (repo_id)
    where enforcement = 'active' and target = 'branch' and applies is not false
        {%- for side in ['include', 'exclude'] %}
        and {{ 'not' if not loop.first }} coalesce(list_bool_or([
            it in ('~ALL', '~DEFAULT_BRANCH') or {{ fnmatch("'refs/heads/' || default_branch", 'it') }}
            for it in {{ side }}_refs
        ]), false)
        {%- endfor %}
    union all
    (
        select
            repo_id, true, 'branch protection: ' || pattern,
            if(requires_reviews, coalesce(required_approvals, 0), 0),
            coalesce(requires_reviews and requires_code_owner_review, false),
            requires_checks, not allows_force_pushes, not applies_to_admins
        from {{ ref('stg_branches_protection') }}
        join repos using (repo_id)
        where default_branch in branches or len(branches) >= 100 and {{ fnmatch('default_branch', 'pattern') }}
        -- Rulesets add up, but only one of these applies: that with the branch's name, or else the oldest.
        qualify row_number() over (partition by repo_id order by pattern <> default_branch, id) = 1
    )
),

totals as (
    select
        repo_id,
        max(approvals) filter (applies) as approvals,
        {%- for name, test in {
            'review': 'approvals > 0 or requires_code_owner_review', 'code_owner': 'requires_code_owner_review',
            'checks': 'requires_checks', 'force_pushes': 'blocks_force_pushes'
        }.items() %}
        bool_or({{ test }}) filter (applies) as {{ name }},
        bool_or({{ test }}) filter (applies is null) as maybe_{{ name }},
        {%- endfor %}
        list(rule order by rule) filter (applies and (approvals > 0 or requires_code_owner_review)) as review_rules,
        bool_and(can_be_bypassed) filter (applies and (approvals > 0 or requires_code_owner_review))
            as review_can_be_bypassed
    from rules
    group by repo_id
),

coverage as (
    select
        *,
        list_filter([
            {%- for kind in kinds %}
            if({{ is_read(kind, 'repos') }}, null, '{{ kind }}'),
            {%- endfor %}
        ], lambda it: it is not null) as unread_kinds
    from repos
)

select
    repo,
    repo_id,
    default_branch,
    visibility,
    is_archived,
    {%- for name, column in {
        'review': 'requires_review', 'code_owner': 'requires_code_owner_review',
        'checks': 'requires_checks', 'force_pushes': 'blocks_force_pushes'
    }.items() %}
    case when {{ name }} then true when unread_kinds = [] and maybe_{{ name }} is not true then false end as {{ column }},
    {%- endfor %}
    if(requires_review is null, null, coalesce(approvals, 0)) as required_approvals,
    coalesce(review_rules, []) as review_rules,
    review_can_be_bypassed,
    unread_kinds
from coverage
left join totals using (repo_id)
