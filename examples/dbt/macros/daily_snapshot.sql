{% macro snapshot_tables() %}
    {{ return(['snapshot_pull_requests', 'snapshot_commits', 'snapshot_reviewers', 'snapshot_comments']) }}
{% endmacro %}

{# A row for each day that a table holds: a day without rows is not a skipped day. #}
{% macro snapshot_log() -%}
    {{ adapter.quote(target.schema) }}.snapshot_log
{%- endmacro %}

{# With the days that only the history has. #}
{% macro whole_log() %}
    {% set file = run_query('select history_log()')[0][0] if var('history', none) %}
    {% if not file %}
        {{ return(snapshot_log()) }}
    {% endif %}
    (
        select snapshot_date, table_name, max(taken_on) as taken_on
        from (from {{ snapshot_log() }} union all by name from {{ parquet(without_wildcards(file)) }})
        group by all
    )
{% endmacro %}

{# For `dbt run-operation`: brings the days that the database lacks from the history. #}
{% macro fetch_history() %}
    {% if not var('history', none) %}
        {% do exceptions.raise_compiler_error("Set the variable history to the bucket or folder that has it.") %}
    {% endif %}
    {% do run_query(create_snapshot_log()) %}
    {% do log('Fetched ' ~ run_query('select history_fetch()')[0][0] ~ ' days.', info=true) %}
{% endmacro %}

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
    {% do refuse_stale_copy() if not is_dry_run %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% call statement('main') %}
        create table if not exists {{ table }} as from ({{ sql }}) limit 0;
        alter table {{ table }} add column if not exists synced_at timestamp;
        alter table {{ table }} add column if not exists is_stale boolean;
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
        {% do run_query('select history_save(' ~ name ~ ', ' ~ day ~ ')') if var('history', none) %}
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
            from {{ whole_log() }}, run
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

{# A skipped day cannot be filled in, so old rows of some repositories are stored, and marked. #}
{% macro refuse_stale_copy() %}
    {% set query %}
        select coalesce('since ' || date_trunc('second', max(synced_at)) || ' UTC', 'to its end')
        from {{ ref('freshness') }}
        where repo is not null
        having count(*) > 0 and coalesce(max(synced_at) < {{ utc_now() }} - interval {{ max_age_hours() }} hours, true)
    {% endset %}
    {% for (since,) in run_query(query) %}
        {% do exceptions.raise_compiler_error(
            "Nothing has been synced " ~ since ~ ", and a snapshot needs a sync in the last " ~ max_age_hours()
            ~ " hours. No snapshot was changed. Run pz-github sync, or use --exclude daily_snapshot to build "
            ~ "the other tables.") %}
    {% endfor %}
{% endmacro %}
