{# The two sources. A kind goes by its folder's name, which is also its table's name under pz. #}

{% macro is_warehouse() %}
    {{ return(var('warehouse', none) is not none) }}
{% endmacro %}

{# Checks the source, and returns the SQL that reads each kind in it. #}
{% macro source_tables() %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% if (var('lake', none) is not none) == is_warehouse() %}
        {% do exceptions.raise_compiler_error(
            "Name one source: --vars '{lake: DIR}' for a folder of pz-github sync, "
            ~ "or --vars '{warehouse: FILE}' for the DuckDB file of a pz project.") %}
    {% endif %}
    {{ return(warehouse_tables(var('warehouse')) if is_warehouse() else lake_tables(var('lake'))) }}
{% endmacro %}

{% macro lake_tables(lake) %}
    {% set folder = without_wildcards(lake) %}
    {% set formats = run_query(
        "select content ->> 'format' from read_text(" ~ quoted(folder ~ '/pz-github.json') ~ ")") %}
    {% if not lake or formats | length == 0 %}
        {% do exceptions.raise_compiler_error(
            "The lake '" ~ lake ~ "' has no pz-github.json. Name a folder that pz-github sync "
            ~ "wrote; a relative path starts at the working directory.") %}
    {% elif formats[0][0] | string != '1' %}
        {% do exceptions.raise_compiler_error(
            "The lake '" ~ lake ~ "' has format " ~ formats[0][0] ~ ", and these models read "
            ~ "format 1. Use the models of the release that synced it.") %}
    {% endif %}
    {% set tables = {} %}
    {% for (name,) in run_query(
        "select parse_path(file)[-2] from glob(" ~ quoted(folder ~ '/*/schema.parquet') ~ ")") %}
        {% set files = quoted(folder ~ '/' ~ name ~ '/**/*.parquet') %}
        {% do tables.update({
            name | replace('-', '_'): 'read_parquet(' ~ files ~ ', hive_partitioning = false)'}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{% macro warehouse_tables(file) %}
    {% if run_query('from glob(' ~ quoted(without_wildcards(file)) ~ ')') | length == 0 %}
        {% do exceptions.raise_compiler_error(
            "The warehouse '" ~ file ~ "' does not exist. Name the DuckDB file that pz wrote; "
            ~ "a relative path starts at the working directory.") %}
    {% endif %}
    {% do run_query('attach if not exists ' ~ quoted(file) ~ ' as pz_source (read_only)') %}
    {% set tables = {} %}
    {% for (name,) in run_query("select table_name from information_schema.tables"
        ~ " where table_catalog = 'pz_source' and table_schema = 'main'") %}
        {% do tables.update({name: 'pz_source.main.' ~ adapter.quote(name)}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{% macro without_wildcards(path) %}
    {{ return(modules.re.sub('([*?[])', '[\\1]', path | string)) }}
{% endmacro %}
