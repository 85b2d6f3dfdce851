{# Where DuckDB differs from the macros in lib/dbt/macros/. #}

{% macro any_value(expression) %}any_value({{ expression }}){% endmacro %}

{% macro _without(columns) -%}
  {{ ' ' }}exclude ({% for name in columns %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{% macro union_relations(relations, exclude=[], source_column_name='_dbt_source_relation', where=none) -%}
  {% for relation in relations -%}
    (select
      {% if source_column_name is not none -%}
        '{{ dbt.escape_single_quotes(relation) }}' as {{ source_column_name }},
      {% endif -%}
      {% if exclude -%}
        columns(lambda name: lower(name) not in (
          '{{ exclude | map('lower') | map('replace', "'", "''") | join("', '") }}'
        ))
      {%- else %}*{% endif %}
    from {{ relation }}{{ ' where ' ~ where if where }})
    {{ 'union all by name ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}
