-- A day is listed once all four tables hold it and are exported.
{%- for table in ['pull_requests', 'commits', 'reviewers', 'comments'] %}
    {%- do ref('snapshot_' ~ table) %}
{%- endfor %}

select {{ snapshot_date() }} as snapshot_date, cast({{ utc_now() }} as date) as taken_on
