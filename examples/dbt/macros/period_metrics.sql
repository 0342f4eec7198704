{% macro metric_counts() %}
    {{ return(['issues_opened', 'issues_closed', 'pulls_opened', 'pulls_merged', 'pulls_closed_unmerged']) }}
{% endmacro %}

{% macro period_metrics(period) %}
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
{% endmacro %}
