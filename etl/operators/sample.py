from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from django.utils.translation import gettext, ngettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Choice, Number
from etl.operators.findings import refusal
from etl.operators.parsing import whole_number
from etl.operators.slots import extend, with_rows
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError
from workbench.engine.expressions import Column, Compare, Expression
from workbench.engine.plan import Filter, Plan, SortKey, Window, Windowed
from workbench.engine.rowwise import as_text, call, sql, text
from workbench.engine.types import FLOAT, INTEGER, TEXT
from workbench.engine.values import EXACT, parse_number

_HASH_DIGITS = 32
_LARGEST = 10**18


def _size(value: object) -> int | float:
    if not 0 < (number := parse_number(str(value))) <= _LARGEST:
        raise UserError(
            gettext("Enter a size above 0 and at most {largest:,}, not {value}.").format(
                largest=_LARGEST, value=value
            )
        )
    return int(number) if number == int(number) else float(number)


class SampleSettings(Definition):
    size: Annotated[int | float, BeforeValidator(_size)]
    unit: Literal["rows", "percent"] = "rows"
    seed: Annotated[int, whole_number(0)] = 0


class SampleRows(Operator[SampleSettings]):
    name = "sample"
    label = _("Sample")
    group = "Rows"
    icon = "dice-5"
    help = _("Keeps a random part of the rows, which is the same on every run.")
    settings = SampleSettings
    controls = (
        Number("size", _("Sample size")),
        Choice(
            "unit",
            pgettext_lazy("unit", "In"),
            (("rows", pgettext_lazy("unit", "Rows")), ("percent", _("Percent"))),
            default="rows",
        ),
        Number("seed", _("Seed"), default=0, help=_("Another seed draws other rows.")),
    )

    def lower(self, settings: SampleSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        keep = _share if settings.unit == "percent" else _count
        return with_rows(
            table, keep(*_with_lots(table.relation.plan, settings.seed), settings.size), table.ordered
        )

    def summary(self, settings: SampleSettings) -> str:
        return (
            gettext("{share} of rows").format(share=f"{settings.size}%")
            if settings.unit == "percent"
            else ngettext("{count:,} row", "{count:,} rows", int(settings.size)).format(
                count=int(settings.size)
            )
        )


def _with_lots(plan: Plan, seed: int) -> tuple[Plan, Column]:
    """Gives each row a hash. Identical rows are numbered first, so that each draws its own."""
    hashed, [row] = extend(plan, [_md5([text(str(seed)), *plan.columns])])
    repeat = Windowed(Column.new(INTEGER), "row_number")
    drawn, [lot] = extend(Window(hashed, (row,), (), (repeat,)), [_md5([row, repeat.output])])
    return drawn, lot


def _md5(values: Sequence[Expression]) -> Expression:
    """Each value goes in after its length, so that no two rows are spelled alike."""
    # Engines add floats up in different orders, so their last digits differ. Adding zero turns -0.0 into 0.0.
    texts = [
        sql("printf('%.8e', a0 + 0)", TEXT, each) if each.type == FLOAT else as_text(each) for each in values
    ]
    pieces = [sql("coalesce(CAST(length(a0) AS TEXT) || ':' || a0, '-')", TEXT, each) for each in texts]
    return call("md5", TEXT, call("concat", TEXT, *pieces))


def _share(plan: Plan, lot: Column, percent: float) -> Plan:
    if percent > 100:
        raise refusal(gettext("A percentage is at most 100, not {percent}.").format(percent=percent), "size")
    last = int(EXACT.multiply(Decimal(str(percent)), 16**_HASH_DIGITS - 1)) // 100
    return Filter(plan, Compare("le", lot, f"{last:0{_HASH_DIGITS}x}"))


def _count(plan: Plan, lot: Column, rows: float) -> Plan:
    if not isinstance(rows, int):
        raise refusal(gettext("Enter a whole number of rows, not {rows}.").format(rows=rows), "size")
    place = Windowed(Column.new(INTEGER), "row_number")
    return Filter(Window(plan, (), (SortKey(lot),), (place,)), Compare("le", place.output, rows))
