{% macro quoted(text) -%}
    '{{ text | string | replace("'", "''") }}'
{%- endmacro %}

{# Null if either time is unknown, or if the end comes first. #}
{% macro hours_between(start, end) -%}
    case when {{ end }} >= {{ start }} then epoch({{ end }} - {{ start }}) / 3600 end
{%- endmacro %}

{# What an item without rows of a kind gets: `nothing`, or null if that kind was not synced. #}
{% macro if_synced(kind, nothing) -%}
    (select {{ nothing }} from {{ ref('stg_kinds') }} where kind = '{{ kind }}')
{%- endmacro %}

{# `issues`, `pulls` and `issues/comments` name a deleted account `ghost`; other kinds give null. #}
{% macro without_ghost(rows) %}
select * replace (
    nullif(author, 'ghost') as author,
    case when author <> 'ghost' then author_id end as author_id
)
from {{ rows }}
{% endmacro %}
