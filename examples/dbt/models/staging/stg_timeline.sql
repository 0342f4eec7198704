{{ config(materialized='view') }}

select 'issue' as item_type, * exclude (issue_updated_at) from {{ ref('stg_issues_timeline') }}
union all by name
select 'pull' as item_type, * exclude (pull_updated_at) from {{ ref('stg_pulls_timeline') }}
