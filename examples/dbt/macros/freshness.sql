{# A nightly sync may be half a day late. _sources.yml has the same number. #}
{% macro max_age_hours() -%} 36 {%- endmacro %}

{# `dbt source freshness`: a kind is as old as its oldest repository in `_status`. #}
{% macro duckdb__collect_freshness(source, loaded_at_field, filter) %}
    {% if source.schema != 'github' %}
        {{ return(dbt.default__collect_freshness(source, loaded_at_field, filter)) }}
    {% endif %}
    {% set status, kind = source_table('_status'), declared_kinds().get(source.identifier) %}
    {% call statement('collect_freshness', fetch_result=true, auto_begin=false) %}
        select
            {{ typed('min(synced_at)' if status else none, 'timestamp') }} as max_loaded_at,
            {{ utc_now() }} as snapshotted_at
        {% if status %}
        from {{ status }} {{ 'where kind = ' ~ quoted(kind) if kind }}
        {% endif %}
    {% endcall %}
    {{ return(load_result('collect_freshness')) }}
{% endmacro %}

{# Whether having no rows of a kind means that GitHub has none. `repo` has a `repo_id` and a `repo`. #}
{% macro is_read(kind, repo) -%}
    {%- set known = 'from ' ~ ref('freshness') ~ " as known where known.state not in ('unread', 'not_synced')"
        ~ ' and known.kind = ' ~ quoted(kind) -%}
    exists ({{ known }} and (known.repo is null or
    {%- if kind.startswith('-/') %} lower(known.repo) = lower(split_part({{ repo }}.repo, '/', 1))
    {%- else %} known.repo_id = {{ repo }}.repo_id
    {%- endif %}))
{%- endmacro %}

{# For a snapshot's rows. One that `_status` does not list is no longer synced. #}
{% macro with_age(rows, kind) %}
select
    taken.*,
    ages.synced_at,
    case when exists (from {{ ref('freshness') }} where repo is not null)
        then ages.state is distinct from 'fresh'
    end as is_stale
from {{ rows }} as taken
left join {{ ref('freshness') }} as ages on ages.kind = '{{ kind }}' and ages.repo_id = taken.repo_id
{% endmacro %}

{#
    An empty `alert_facts` would say that there are no alerts. So a table is dropped again unless
    one kind of each list that it `needs` has been read.
#}
{% macro drop_tables_without_kinds(results) %}
    {% set nodes = results | selectattr('status', '==', 'success') | map(attribute='node')
        | selectattr('config.meta.needs') | list %}
    {% set known = run_query('select distinct kind from ' ~ adapter.quote(target.schema) ~ '.freshness'
        ~ " where state not in ('unread', 'not_synced')").columns[0].values() if nodes %}
    {% for node in nodes %}
        {% for kinds in node.config.meta.needs if not kinds | select('in', known) | list %}
            {% do run_query('drop table if exists ' ~ node.relation_name) %}
            {% do log('There is no table ' ~ node.name ~ ', since it needs ' ~ kinds | join(' or ') ~ '.', info=true) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
