{% macro snapshot_tables() %}
    {{ return(['snapshot_pull_requests', 'snapshot_commits', 'snapshot_reviewers', 'snapshot_comments']) }}
{% endmacro %}

{# A row for each day that a table holds: a day without rows is not a skipped day. #}
{% macro snapshot_log() -%}
    {{ adapter.quote(target.schema) }}.snapshot_log
{%- endmacro %}

{% macro create_snapshot_log() %}
    create schema if not exists {{ adapter.quote(target.schema) }};
    create table if not exists {{ snapshot_log() }} (
        snapshot_date date, table_name text, row_count bigint, taken_on date
    )
{% endmacro %}

{#
    Replaces one day's rows in one transaction. It never drops or rebuilds its table, whatever the
    flags, since past days exist nowhere else.
#}
{% materialization daily_snapshot, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set day, name = snapshot_date(), quoted(table.identifier) %}
    {% set is_dry_run = invocation_args_dict.get('empty') %}
    {% do refuse_closed_day(day) %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% call statement('main') %}
        create table if not exists {{ table }} as from ({{ sql }}) limit 0;
        {% if not is_dry_run %}
        delete from {{ table }} where snapshot_date = {{ day }};
        insert into {{ table }} by name from ({{ sql }}) order by all;
        delete from {{ snapshot_log() }} where snapshot_date = {{ day }} and table_name = {{ name }};
        insert into {{ snapshot_log() }}
        select {{ day }}, {{ name }}, count(*), cast({{ utc_now() }} as date)
        from {{ table }}
        where snapshot_date = {{ day }};
        {% endif %}
    {% endcall %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do adapter.commit() %}

    {# After the commit, so that a bad folder does not cost the day. #}
    {% if not is_dry_run %}
        {% do export_day(table, day) %}
    {% endif %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}

{#
    Staging holds the present, which must not be stored as a day that is over. The real today is
    always open, or one mistyped year would stop every later snapshot.
#}
{% macro refuse_closed_day(day) %}
    {% set query %}
        with run as (select {{ day }} as day, cast({{ utc_now() }} as date) as today),

        stored as (
            select
                max(snapshot_date) as newest,
                count(*) filter (snapshot_date = day) >= {{ snapshot_tables() | length }} as is_whole,
                max(taken_on) filter (snapshot_date = day) as taken_on
            from {{ snapshot_log() }}, run
        )

        select case
            when day = date '{{ run_started_at.strftime("%Y-%m-%d") }}' then null
            when day < newest then format('{} is before the stored day {}', day, newest)
            when is_whole and greatest(day, taken_on) < today then format('{} is stored, and is over', day)
        end
        from stored, run
    {% endset %}
    {% set refusal = run_query(query)[0][0] %}
    {% if refusal %}
        {% do exceptions.raise_compiler_error(
            "The snapshot_date " ~ refusal ~ ". No snapshot was changed. Use a later date, "
            ~ "or --exclude daily_snapshot to build the other tables.") %}
    {% endif %}
{% endmacro %}
