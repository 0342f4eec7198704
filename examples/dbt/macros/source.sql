{# The sources. A kind goes by the name of its table: that of its folder, with `_` for `-`. #}

{% macro is_warehouse() %}
    {{ return(var('warehouse', none) is not none) }}
{% endmacro %}

{# Table to kind, for all that the models read. #}
{% macro declared_kinds(only_optional=false) %}
    {% set kinds = {} %}
    {% for source in (graph.sources.values() if execute else [])
        if source.source_name == 'github' and source.meta.get('optional' if only_optional else 'kind') %}
        {% do kinds.update({source.name: source.meta.kind}) %}
    {% endfor %}
    {{ return(kinds) }}
{% endmacro %}

{# Checks the source, and returns the SQL that reads each table in it. None stands for Delta and PostgreSQL. #}
{% macro direct_tables() %}
    {% if (var('lake', none) is not none) == is_warehouse() %}
        {% do exceptions.raise_compiler_error(
            "Name one source: --vars '{lake: DEST}' for what pz-github sync wrote to, "
            ~ "or --vars '{warehouse: FILE}' for the DuckDB file of a pz project.") %}
    {% endif %}
    {{ return(warehouse_tables(var('warehouse')) if is_warehouse() else lake_tables(var('lake') | string)) }}
{% endmacro %}

{% macro source_names() %}
    {% set tables = direct_tables() if execute else {} %}
    {% if tables is none %}
        {% set wanted = declared_kinds() | map('string') | join(',') %}
        {% set tables = run_query('select unnest(mirror_tables(' ~ quoted(wanted) ~ '))').columns[0].values() %}
    {% endif %}
    {{ return(tables | reject('in', ['_status', '_deletions']) | list) }}
{% endmacro %}

{# The SQL that reads a table, or none if the source lacks it. #}
{% macro source_table(name) %}
    {% set tables = direct_tables() if execute else {} %}
    {% if tables is not none %}
        {{ return(tables.get(name)) }}
    {% endif %}
    {% set file = run_query('select mirror_file(' ~ quoted(name) ~ ')')[0][0] %}
    {{ return(parquet(without_wildcards(file)) if file else none) }}
{% endmacro %}

{% macro lake_tables(lake) %}
    {% if '://' in lake %}
        {{ return(none) }}
    {% endif %}
    {% set folder = without_wildcards(lake) %}
    {% set formats = run_query("select content ->> 'format', filename like '%-delta.json' from read_text(["
        ~ quoted(folder ~ '/pz-github.json') ~ ", " ~ quoted(folder ~ '/pz-github-delta.json') ~ "])") %}
    {% if not lake or formats | length == 0 %}
        {% do exceptions.raise_compiler_error(
            "The lake '" ~ lake ~ "' has no pz-github.json. Name a folder that pz-github sync "
            ~ "wrote; a relative path starts at the working directory.") %}
    {% elif formats[0][0] | string != '1' %}
        {% do exceptions.raise_compiler_error(
            "The lake '" ~ lake ~ "' has format " ~ formats[0][0] ~ ", and these models read "
            ~ "format 1. Use the models of the release that synced it.") %}
    {% elif formats[0][1] %}
        {{ return(none) }}
    {% endif %}
    {% set tables = {} %}
    {% for (name,) in run_query(
        "select parse_path(file)[-2] from glob(" ~ quoted(folder ~ '/*/schema.parquet') ~ ")") %}
        {% do tables.update({name | replace('-', '_'): parquet(folder ~ '/' ~ name ~ '/**/*.parquet')}) %}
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
    {% set tables, optional = {}, declared_kinds(only_optional=true) %}
    {# Such a table may have been landed for another purpose, without the columns that place its rows. #}
    {% for name, is_placed in run_query(
        "select table_name, bool_or(column_name in ('repo_id', 'owner')) from duckdb_columns()"
        ~ " where database_name = 'pz_source' and schema_name = 'main' group by all")
        if is_placed or name not in optional %}
        {% do tables.update({name: 'pz_source.main.' ~ adapter.quote(name)}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{% macro parquet(files) %}
    {{ return('read_parquet(' ~ quoted(files) ~ ', hive_partitioning = false)') }}
{% endmacro %}

{% macro without_wildcards(path) %}
    {{ return(modules.re.sub('([*?[])', '[\\1]', path | string)) }}
{% endmacro %}
