{# Where Trino differs from the macros in lib/dbt/macros/. #}

{% macro type_string() %}varchar{% endmacro %}
{% macro type_float() %}double{% endmacro %}
{% macro type_numeric() %}decimal(28,6){% endmacro %}
{% macro safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}
{% macro hash(field) %}lower(to_hex(md5(to_utf8(cast({{ field }} as varchar))))){% endmacro %}

{% macro right(string_text, length_expression) -%}
  substr({{ string_text }}, greatest(length({{ string_text }}) - ({{ length_expression }}), 0) + 1)
{%- endmacro %}

{% macro dateadd(datepart, interval, from_date_or_timestamp) -%}
  date_add('{{ dbt._date_part(datepart) }}', {{ interval }}, {{ dbt._moment(from_date_or_timestamp) }})
{%- endmacro %}

{% macro _seconds(moment) -%}
  (date_diff('millisecond', timestamp '1970-01-01 00:00:00', cast({{ moment }} as timestamp)) / 1e3)
{%- endmacro %}

{% macro _count_to(count) -%}
  (select n from unnest(sequence(0, {{ count }})) as numbers(n) where n > 0)
{%- endmacro %}

{% macro deduplicate(relation, partition_by, order_by) %}
  {% do dbt._unsupported('deduplicate()', 'filter on row_number(), and list the columns') %}
{% endmacro %}
