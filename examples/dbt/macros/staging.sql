{#
    The current row of each key of a kind, with exactly `columns`: no rows if the kind is missing,
    and null in a column that is. The type `list` reads a JSON array of texts.
#}
{% macro read_kind(kind, key, columns, cursor=none) %}
    {#- A bad source then fails one model, and not each of them. #}
    {%- do ref('stg_kinds') %}
    {%- do source('github', kind) %}
    {%- set deletions = ref('stg_deletions') if kind != '_status' %}
    {%- set table = source_table(kind) %}
    {%- set present = {} %}
    {%- for column in (run_query('describe from ' ~ table) if table else []) %}
        {%- do present.update({column[0]: column[1]}) %}
    {%- endfor %}
    {%- for name in key if table and name not in present %}
        {%- do exceptions.raise_compiler_error(
            "The table " ~ kind ~ " has no column " ~ name ~ ". Drop it, and land it again with "
            ~ "select *, extra_columns: all and pz run --full-refresh.") %}
    {%- endfor %}
    select
    {%- for name, type in columns.items() %}
        {{ typed(adapter.quote(name) if name in present else none, type) }} as {{ adapter.quote(name) }},
    {%- endfor %}
    {%- if not table %}
    where false
    {%- else %}
    from {{ table }} as stored
    {{ without_deleted(kind, present, deletions) if deletions }}
    {%- if is_warehouse() %}
    qualify row_number() over (
        partition by {{ key | join(', ') }} {{ 'order by ' ~ cursor ~ ' desc' if cursor }}
    ) = 1
    {%- endif %}
    {%- endif %}
{% endmacro %}

{# `_deletions` has a row's key as a JSON object. Its columns need not be those of `read_kind`'s key. #}
{% macro without_deleted(table, types, deletions) %}
    {%- set listed = deletions ~ ' where kind = ' ~ quoted(declared_kinds()[table]) %}
    {%- set key = run_query('select distinct unnest(json_keys(key)) from ' ~ listed).columns[0].values() %}
    {%- if key %}
    anti join (from {{ listed }}) as gone
        on {{ 'gone.repo_id = stored.repo_id' if 'repo_id' in types else 'true' }}
        {%- for name in key %}
        and stored.{{ adapter.quote(name) }}
            is not distinct from cast(gone.key ->> {{ quoted(name) }} as {{ types[name] }})
        {%- endfor %}
    {%- endif %}
{% endmacro %}

{% macro typed(column, type) -%}
    {%- if column is none -%}
        cast(null as {{ 'text[]' if type == 'list' else type }})
    {%- elif type == 'list' -%}
        from_json({{ column }}, '["text"]')
    {%- elif type == 'timestamp' -%}
        {#- A folder's times have a zone and pz's have none. A cast would use the session's. -#}
        make_timestamp(epoch_us({{ column }}))
    {%- elif type == 'date' -%}
        cast({{ typed(column, 'timestamp') }} as date)
    {%- else -%}
        cast({{ column }} as {{ type }})
    {%- endif -%}
{%- endmacro %}

{#
    pz deletes nothing, so a parent's children are those that came with its newest version. A pull
    that lost its last child sends no row at all: only `counted_by` in its stats tells of that.
#}
{% macro current_children(rows, parent, cursor, counted_by=none) %}
{%- set stats = ref('stg_pulls_stats') if counted_by %}
select * from {{ rows }} as child
{%- if is_warehouse() %}
{%- if counted_by %}
where not exists (
    from {{ stats }} as stats
    where stats.repo_id = child.repo_id
        and stats.number = child.{{ parent }}
        and stats.updated_at >= child.{{ cursor }}
        and stats.{{ counted_by }} = 0
)
{%- endif %}
qualify {{ cursor }} = max({{ cursor }}) over (partition by repo_id, {{ parent }})
{%- endif %}
{% endmacro %}

{# The two timelines have the same columns, but for the name of the cursor. #}
{% macro timeline(kind, cursor) %}
with landed as (
    {{ read_kind(kind, key=['repo_id', 'number', 'node_id'], cursor=cursor, columns={
        'repo': 'text', 'repo_id': 'bigint', 'number': 'integer', 'node_id': 'text',
        'event': 'text', 'created_at': 'timestamp', 'actor': 'text', 'actor_id': 'bigint',
        'target': 'text', 'target_id': 'bigint', 'target_type': 'text', 'label': 'text',
        'state_reason': 'text', 'project_number': 'integer', 'field': 'text',
        'field_node_id': 'text', 'value': 'text', 'options': 'text', 'previous_value': 'text',
        'previous_options': 'text', cursor: 'timestamp'
    }) }}
)

{{ current_children('landed', 'number', cursor) }}
{% endmacro %}

{# A repository's rulesets and an organisation's have the same rules. #}
{% macro rulesets(kind, scope) %}
{{ read_kind(kind, key=['id'], columns=dict(scope, **{
    'id': 'bigint', 'name': 'text', 'target': 'text', 'enforcement': 'text', 'include_refs': 'list',
    'exclude_refs': 'list', 'rules': 'list', 'required_approvals': 'integer',
    'requires_code_owner_review': 'boolean', 'bypass_actors': 'integer'
})) }}
{% endmacro %}
