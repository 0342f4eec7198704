{# All times are zone-less and in UTC, so no session's time zone can move a row to another day. #}

{% macro utc_now() -%}
    {%- set pattern = '\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d:\\d\\d(Z|[+]00:00)?)?' -%}
    {%- set started = run_started_at.strftime('%Y-%m-%d %H:%M:%S') -%}
    {{ checked_time('now', started, 'timestamp', pattern, 'a UTC time such as 2026-01-31 18:00:00') }}
{%- endmacro %}

{% macro snapshot_date() -%}
    {%- if var('snapshot_date', none) is none -%}
        cast({{ utc_now() }} as date)
    {%- else -%}
        {{ checked_time('snapshot_date', none, 'date', '\\d{4}-\\d\\d-\\d\\d', 'a date such as 2026-01-31') }}
    {%- endif -%}
{%- endmacro %}

{% macro checked_time(name, default, type, pattern, expected) %}
    {% set text = var(name, default) | string | trim %}
    {% set value = 'try_cast(' ~ quoted(text) ~ ' as ' ~ type ~ ')' %}
    {% if execute and text != default %}
        {% if not modules.re.fullmatch(pattern, text) or run_query('select ' ~ value ~ ' is null')[0][0] %}
            {% do exceptions.raise_compiler_error(
                "The variable " ~ name ~ " is '" ~ text ~ "', but must be " ~ expected ~ ".") %}
        {% endif %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
