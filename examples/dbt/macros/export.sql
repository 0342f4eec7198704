{# For `dbt run-operation`: writes the files of a stored day again. #}
{% macro export_snapshot() %}
    {% set day = snapshot_date() %}
    {% set names = run_query('select table_name from ' ~ snapshot_log() ~ ' where snapshot_date = ' ~ day) %}
    {% for (name,) in names %}
        {% do export_day(adapter.get_relation(target.database, target.schema, name), day) %}
    {% else %}
        {% do exceptions.raise_compiler_error(
            "That day is not stored. Set the variable snapshot_date to a day in snapshot_log.") %}
    {% endfor %}
{% endmacro %}

{# In github-etl's schema, which lacks our ids and marks. BigQuery's TIMESTAMP needs a zone. #}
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
            {%- for column in columns if column.name not in ['repo_id', 'review_id', 'synced_at', 'is_stale'] %}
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
