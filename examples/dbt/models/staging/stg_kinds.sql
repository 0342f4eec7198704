-- Every model waits for this one, so a bad variable stops the run before anything changes.
{% do utc_now() %}
{% do snapshot_date() %}
{% set kinds = source_names() %}
{% if execute and not kinds %}
    {% do exceptions.raise_compiler_error("The source holds no kind yet. Sync it, or run pz, first.") %}
{% endif %}

select unnest({{ text_list(kinds) }}) as kind
