from collections.abc import Sequence
from typing import Any

from django.conf import settings as site
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Audit, Operator, Remark, Scope, Table
from etl.operators.controls import FieldChoice, FieldChoices, Text, ValueChoices
from etl.operators.findings import each, refusal
from etl.operators.measures import MEASURE_CONTROLS, Measured, key_slots, sorted_groups
from etl.operators.parsing import Filled, ValueText
from etl.operators.slots import Slot, build, extend, in_order, pick
from etl.operators.wording import shortened
from workbench.engine.definitions import Name
from workbench.engine.errors import Place, UserError
from workbench.engine.expressions import Column, Compare, Expression, In, IsNull, Not, Or
from workbench.engine.plan import Filter, Limit, Project
from workbench.engine.values import Value, parse_value, value_text


class PivotSettings(Measured):
    by: list[str] = []
    across: Filled
    columns: list[ValueText] = Field(min_length=1)
    other: Name = ""
    prefix: str = Field("", max_length=32)
    suffix: str = Field("", max_length=32)


class Pivot(Operator[PivotSettings]):
    name = "pivot"
    label = _("Pivot")
    group = "Summarise"
    icon = "table-column"
    help = _("Turns the values of a field into columns, with a metric in each cell.")
    settings = PivotSettings
    controls = (
        FieldChoices("by", _("One row for each")),
        FieldChoice("across", _("Columns from")),
        ValueChoices("columns", _("Columns"), "across"),
        *MEASURE_CONTROLS,
        Text(
            "other",
            _("Column for other values"),
            names_field=True,
            help=_("It takes NULL too. Left empty, a value that has no column fails the run."),
        ),
        Text("prefix", _("Before each column's name"), names_field=True),
        Text("suffix", _("After each column's name"), names_field=True),
    )

    def lower(self, settings: PivotSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        keys, slots = key_slots(table, settings.by)
        across = pick(table, settings.across, "across")
        values = _values(settings, across)
        outside = Or((IsNull(across), Not(In(across, values))))
        cells: list[tuple[str, Expression, Place]] = [
            (_name(settings, settings.columns[index]), Compare("eq", across, value), ("columns", index))
            for index, value in enumerate(values)
        ]
        if settings.other:
            cells.append((settings.other, outside, ("other",)))
        plan, operands = extend(table.relation.plan, filter(None, [settings.operand(table)]))
        measures = []
        for name, where, place in cells:
            measures.append(measure := settings.measure(next(iter(operands), None), where))
            slots.append(Slot(name, measure.output, settings.note(table), place))
        audits = () if settings.other else (_no_value_outside(table, settings.across, outside),)
        return build(sorted_groups(plan, keys, measures), slots, True, audits)

    def summary(self, settings: PivotSettings) -> str:
        return ngettext(
            "{field} into {count:,} column",
            "{field} into {count:,} columns",
            len(settings.columns) + bool(settings.other),
        ).format(count=len(settings.columns) + bool(settings.other), field=settings.across)


def _name(settings: PivotSettings, value: str) -> str:
    return f"{settings.prefix}{value.strip() or '(empty)'}{settings.suffix}".strip()


def _values(settings: PivotSettings, across: Column) -> tuple[Value, ...]:
    if (count := len(settings.columns)) > site.PIVOT_COLUMNS:
        raise refusal(
            gettext(
                "A pivot has at most {pivot_columns:,} columns; this has {count:,}. "
                "Remove some, and name a column for other values."
            ).format(pivot_columns=site.PIVOT_COLUMNS, count=count),
            "columns",
        )
    if settings.across in settings.by:
        raise refusal(
            gettext("{across} already makes the rows. Choose another field.").format(across=settings.across),
            "across",
        )
    values: set[Value] = set()
    names: dict[str, str] = {}

    def read(spelled: str) -> Value:
        if (value := parse_value(spelled, across.type)) in values:
            raise UserError(
                gettext("“{spelled}” is listed twice. Remove one of them.").format(spelled=spelled)
            )
        if (twin := names.setdefault(_name(settings, spelled).casefold(), spelled)) != spelled:
            raise UserError(
                gettext(
                    "“{twin}” and “{spelled}” would name their columns alike. "
                    "Change one of them with Replace values first."
                ).format(twin=twin, spelled=spelled)
            )
        values.add(value)
        return value

    return tuple(each("columns", settings.columns, read))


def _no_value_outside(table: Table, name: str, outside: Expression) -> Audit:
    def judge(rows: list[tuple[Any, ...]]) -> list[Remark]:
        if not rows:
            return []
        if (value := rows[0][0]) is None:
            raise UserError(
                gettext(
                    "{name} is NULL in some rows, which have no column. "
                    "Fill them first, or name a column for other values."
                ).format(name=name)
            )
        raise UserError(
            gettext(
                "The value “{value}” of {name} has no column. "
                "Add it to the columns, or name a column for other values."
            ).format(value=shortened(value_text(value)), name=name)
        )

    across = table.relation.column(name)
    strays = Project(Filter(table.relation.plan, outside), ((Column.new(across.type), across),))
    return Audit(Limit(in_order(strays, table.ordered), 1), judge)
