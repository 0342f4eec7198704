-- Every model waits for this one, so a bad variable stops the run before anything changes.
{% do utc_now() %}
{% do snapshot_date() %}
{% set kinds = source_tables() | list %}
{% if execute and not kinds %}
    {% do exceptions.raise_compiler_error("The source holds no kind yet. Sync it, or run pz, first.") %}
{% endif %}

select unnest([{% for kind in kinds %}{{ quoted(kind) }}, {% endfor %}]) as kind
