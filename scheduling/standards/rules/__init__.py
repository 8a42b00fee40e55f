"""The built-in standards, in the order in which they are shown."""

from scheduling.standards.rules import conditions, dates, joins, nulls, reading, style, writing

STANDARDS = (
    nulls.null_comparison,
    nulls.not_in_nullable,
    joins.join_without_condition,
    joins.outer_join_undone,
    conditions.futile_condition,
    conditions.mixed_and_or,
    dates.date_on_timestamp,
    dates.fixed_date,
    reading.no_partition_filter,
    reading.development_catalog,
    reading.unused_cte,
    reading.unordered_window,
    writing.select_star,
    writing.limit_without_order,
    style.union_without_all,
    style.natural_join,
    style.field_by_position,
)
