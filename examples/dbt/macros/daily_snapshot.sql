{#
    Replaces one day's rows in one transaction. It never drops or rebuilds its table, whatever the
    flags, since past days exist nowhere else.
#}
{% materialization daily_snapshot, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set day = snapshot_date() %}
    {% do refuse_closed_day(table, day) %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% call statement('main') %}
        create table if not exists {{ table }} as from ({{ sql }}) limit 0;
        {% if not invocation_args_dict.get('empty') %}
        delete from {{ table }} where snapshot_date = {{ day }};
        insert into {{ table }} by name from ({{ sql }}) order by all;
        {% endif %}
    {% endcall %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do adapter.commit() %}

    {% if table.identifier != 'snapshot_days' and not invocation_args_dict.get('empty') %}
        {% do export_day(table, day) %}
    {% endif %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}

{# Staging holds the present, which must not be stored as a day that is over. #}
{% macro refuse_closed_day(table, day) %}
    {% set days = adapter.get_relation(table.database, table.schema, 'snapshot_days') %}
    {% set query %}
        with stored as (
            select null::date as snapshot_date, null::date as taken_on
            {% if days %} union all select snapshot_date, taken_on from {{ days }} {% endif %}
            {% if load_relation(table) %} union all select distinct snapshot_date, null from {{ table }} {% endif %}
        ),

        run as (select {{ day }} as day, cast({{ utc_now() }} as date) as today)

        select case
            when max(snapshot_date) > day and (day <> today or bool_or(snapshot_date = day))
                then format('{} is before the stored day {}', day, max(snapshot_date))
            when day < today and bool_or(snapshot_date = day and taken_on < today)
                then format('{} is stored, and is over', day)
        end
        from stored, run
        group by day, today
    {% endset %}
    {% set refusal = run_query(query)[0][0] %}
    {% if refusal %}
        {% do exceptions.raise_compiler_error(
            "The snapshot_date " ~ refusal ~ ". Nothing was changed. Use a later date, "
            ~ "or --exclude daily_snapshot to build the other tables.") %}
    {% endif %}
{% endmacro %}

{# In github-etl's schema, which lacks our two ids. BigQuery's TIMESTAMP needs a zone. #}
{% macro export_day(table, day) %}
    {% set root = var('export_dir', modules.re.sub('[^/\\\\]*$', '', target.path) ~ 'export') %}
    {% set folder = root ~ '/' ~ table.identifier | replace('snapshot_', '') %}
    {% set file = folder ~ '/' ~ run_query('select ' ~ day ~ '::text')[0][0] ~ '.parquet' %}
    {% set columns = adapter.get_columns_in_relation(table) %}
    {% call statement('export', auto_begin=false) %}
        {# SQL has no mkdir, but a partitioned copy of no rows makes its folder. #}
        {% for path in [root, folder] %}
        copy (select 1 as a, 2 as b where false) to {{ quoted(path) }}
            (format parquet, partition_by (a), overwrite_or_ignore);
        {% endfor %}
        copy (
            select
            {%- for column in columns if column.name not in ['repo_id', 'review_id'] %}
                {%- if column.dtype == 'TIMESTAMP' %}
                make_timestamptz(epoch_us({{ column.name }})) as
                {%- endif %}
                {{ column.name }},
            {%- endfor %}
            from {{ table }}
            where snapshot_date = {{ day }}
        ) to {{ quoted(file) }} (format parquet, use_tmp_file true)
    {% endcall %}
{% endmacro %}
