{% macro quoted(text) -%}
    '{{ text | string | replace("'", "''") }}'
{%- endmacro %}

{% macro text_list(texts) -%}
    [{% for text in texts %}{{ quoted(text) }}, {% endfor %}]::text[]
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

{% macro week_of(time) -%}
    cast(date_trunc('week', {{ time }}) as date)
{%- endmacro %}

{# Null for a deleted account. #}
{% macro is_bot(item) -%}
    ({{ item }}.author like '%[bot]' or ({{ item }}.author is not null and {{ item }}.author_type is not distinct from 'Bot'))
{%- endmacro %}

{# As GitHub's rules match names: `*` stops at a slash, and `**/` stands for any folders. #}
{% macro fnmatch(name, pattern) -%}
    coalesce(try(regexp_full_match({{ name }}, regexp_replace({{ pattern }}, '[.+(){}|$\\]', '\\\0', 'g')
        .replace('[!', '[^').replace('?', '[^/]').replace('**/', chr(1)).replace('*', '[^/]*')
        .replace(chr(1), '(.*/)?'))), false)
{%- endmacro %}

{# A cancelled or skipped run or job has neither failed nor passed. #}
{% macro is_failed(conclusion) -%}
    case
        when {{ conclusion }} in ('failure', 'timed_out', 'startup_failure') then true
        when {{ conclusion }} = 'success' then false
    end
{%- endmacro %}
