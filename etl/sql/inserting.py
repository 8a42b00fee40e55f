"""Which of a table's fields each value of an INSERT goes to."""

import difflib
import re
from collections.abc import Mapping

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from etl.sql.statements import Fault, Insert, Name, blaming
from workbench.catalog.models import Dataset
from workbench.engine.expressions import Column, Expression, Literal
from workbench.engine.macros import Macros, ParameterPending
from workbench.engine.plan import Project, Sql
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, Field, can_fit
from workbench.engine.values import Value, parse_value

_HINT = _("The business date is DATE '${yyyy-MM-dd}'.")


def field_named(name: Name, table: Dataset) -> Field:
    fields = {field.name.casefold(): field for field in table.fields}
    if found := fields.get(name.text.casefold()):
        return found
    close = difflib.get_close_matches(name.text.casefold(), fields, n=1)
    hint = " " + gettext("Did you mean “{name}”?").format(name=fields[close[0]].name) if close else ""
    raise Fault(
        gettext("{table} has no field “{text}”.{hint}").format(table=table, text=name.text, hint=hint),
        name.span,
    )


def fixed_values(statement: Insert, table: Dataset, macros: Macros) -> dict[str, Value | None]:
    """One that waits for a run's parameter is NULL until then."""
    fixed: dict[str, Value | None] = {}
    for name, text in statement.static.items():
        field = _partition_field(name, table)
        with blaming(name.span):
            try:
                fixed[field.name] = None if text is None else parse_value(macros.expand(text), field.type)
            except ParameterPending:
                fixed[field.name] = None
    return fixed


def lined_up(
    statement: Insert, rows: Relation, table: Dataset, fixed: Mapping[str, Value | None]
) -> Relation:
    fields, columns = _fed(statement, table, fixed), rows.plan.columns
    if len(fields) != len(columns):
        given = ngettext("{count} field", "{count} fields", len(columns)).format(count=len(columns))
        names = ", ".join(field.name for field in fields)
        message = gettext("The query gives {given}, but {table} takes {count} here: {names}.").format(
            given=given, table=table, count=len(fields), names=names
        )
        raise Fault(message, statement.table.span)
    values: dict[str, Expression] = {}
    _check_dates(statement, rows, fields)
    for field, given, column in zip(fields, rows.names, columns, strict=True):
        if not can_fit(column.type, field.type):
            message = gettext(
                "“{given}” is {column_type}, but goes to “{name}”, which is {field_type}."
            ).format(given=given, column_type=column.type, name=field.name, field_type=field.type)
            hint = f" {_HINT}" * (field.type == DATE)
            raise Fault(message + hint, statement.table.span)
        values[field.name] = column
    values |= {
        field.name: Literal(fixed[field.name], field.type) for field in table.fields if field.name in fixed
    }
    for name in (name for name in (*table.partition_by, *table.primary_key) if name not in values):
        role = gettext("a partition field") if name in table.partition_by else gettext("in the primary key")
        raise Fault(
            gettext("“{name}” is {role} of {table}. Give it a value.").format(
                name=name, role=role, table=table
            ),
            statement.table.span,
        )
    outputs = tuple((Column.new(value.type), value) for value in values.values())
    return Relation(Project(rows.plan, outputs), tuple(values))


def _check_dates(statement: Insert, rows: Relation, fields: list[Field]) -> None:
    """The text of ${bizdate} has no hyphens, so that every run would fail on it."""
    from workbench.engine.language.constants import texts_at  # It imports the data stack.

    assert statement.query
    assert isinstance(rows.plan, Sql)
    for at, field in enumerate(fields):
        for text, span in texts_at(rows.plan.tree, at) if field.type.is_temporal else ():
            if re.fullmatch(r"[0-9]{6,14}", text):
                start = statement.query.start
                message = gettext(
                    "“{name}” is {type}, and this text is no date like 2024-03-10. {hint}"
                ).format(name=field.name, type=field.type, hint=_HINT)
                raise Fault(message, (start + span[0], start + span[1]) if span else statement.table.span)


def _fed(statement: Insert, table: Dataset, fixed: Mapping[str, Value | None]) -> list[Field]:
    """Those that PARTITION names without a value come last, unless the statement lists them."""
    dynamic = [_partition_field(name, table) for name in statement.dynamic]
    others = [field for field in table.fields if field.name not in fixed and field not in dynamic]
    listed = [field_named(name, table) for name in statement.columns] or others
    return listed + [field for field in dynamic if field not in listed]


def _partition_field(name: Name, table: Dataset) -> Field:
    if (field := field_named(name, table)).name not in table.partition_by:
        known = (
            gettext("is partitioned by {partition_by}").format(partition_by=", ".join(table.partition_by))
            if table.partition_by
            else gettext("has no partitions")
        )
        raise Fault(
            gettext("“{name}” is not a partition field: {table} {known}.").format(
                name=field.name, table=table, known=known
            ),
            name.span,
        )
    return field
