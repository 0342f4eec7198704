{% macro metric_counts() %}
    {{ return(['issues_opened', 'issues_closed', 'pulls_opened', 'pulls_merged', 'pulls_closed_unmerged']) }}
{% endmacro %}

{% macro period_metrics(period) %}
with periods as (
    select
        repo,
        repo_id,
        cast(date_trunc('{{ period }}', day) as date) as {{ period }},
        {%- for count in metric_counts() %}
        sum({{ count }})::bigint as {{ count }},
        {%- endfor %}
        {%- for item in ['issue', 'pull'] %}
        sum({{ item }}_days_open_sum) / nullif(sum({{ item }}s_opened), 0) as {{ item }}_days_open_mean,
        max({{ item }}_days_open_max) as {{ item }}_days_open_max,
        {%- endfor %}
    from {{ ref('daily_metrics') }}
    group by all
)

{{ with_review_wait('periods', period) }}
{% endmacro %}

{# From the pull requests that were opened in each period: a median cannot be summed from days. #}
{% macro with_review_wait(rows, period) %}
select {{ rows }}.*, waits.* exclude (repo_id, {{ period }})
from {{ rows }}
left join (
    select
        repo_id,
        cast(date_trunc('{{ period }}', created_at) as date) as {{ period }},
        count(review_wait_hours) as pulls_reviewed,
        avg(review_wait_hours) as review_wait_hours_mean,
        median(review_wait_hours) as review_wait_hours_median,
        max(review_wait_hours) as review_wait_hours_max
    from {{ ref('pull_facts') }}
    where review_count is not null
    group by all
) as waits using (repo_id, {{ period }})
{% endmacro %}
