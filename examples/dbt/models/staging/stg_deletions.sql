{% do ref('stg_kinds') %}
{% set table = source_table('_deletions') %}

{% if table %}
select kind, repo_id, cast(key as json) as key from {{ table }}
{% else %}
select null::text as kind, null::bigint as repo_id, null::json as key where false
{% endif %}
