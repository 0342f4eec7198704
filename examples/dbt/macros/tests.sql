{# Stored days were tested when they were taken, and there are ever more of them. #}
{% macro rows_to_test(model) -%}
    {%- if model.identifier.startswith('snapshot_') -%}
        (from {{ model }} where snapshot_date = (select max(snapshot_date) from {{ model }}))
    {%- else -%}
        {{ model }}
    {%- endif -%}
{%- endmacro %}

{# These are absent after a run in which their kinds were not synced. #}
{% macro tables_with_needs() %}
    {{ return(graph.nodes.values() | selectattr('config.meta.needs') | map(attribute='name') | list) }}
{% endmacro %}

{# No two rows share `columns` and `nullable`, and none has a null in `columns`. #}
{% test key(model, columns, nullable=[]) %}
{% if execute and load_relation(model) is none and model.identifier in tables_with_needs() %}
select 1 where false
{% else %}
select {{ (columns + nullable) | join(', ') }}
from {{ rows_to_test(model) }}
group by all
having count(*) > 1 or {{ columns | join(' is null or ') }} is null
{% endif %}
{% endtest %}

{# Only a warning: kinds are read one after another, so a child can arrive a run before its parent. #}
{% test belongs_to(model, to, columns) %}
{{ config(severity='warn') }}
select *
from {{ rows_to_test(model) }} as child
anti join {{ to }} as parent
    on {% for own, its in columns.items() %}{{ ' and ' if not loop.first }}child.{{ own }} = parent.{{ its }}{% endfor %}
{% endtest %}
