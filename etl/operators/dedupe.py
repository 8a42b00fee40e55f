from collections.abc import Sequence
from typing import Literal as OneOf

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Choice, FieldChoice, FieldChoices
from etl.operators.findings import refusal
from etl.operators.ordering import row_order
from etl.operators.slots import extend, pick, pick_all, with_rows
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.expressions import Column, Compare, IsNull, Literal
from workbench.engine.plan import Filter, Plan, SortKey, Window, Windowed
from workbench.engine.types import BOOLEAN, INTEGER

_BY_VALUE = ("lowest", "highest")


class DedupeSettings(Definition):
    by: list[str] = []
    keep: OneOf["first", "last", "lowest", "highest"] = "first"
    field: str = ""


class RemoveDuplicates(Operator[DedupeSettings]):
    name = "dedupe"
    label = "Remove duplicates"
    group = "Rows"
    icon = "copy-off"
    help = "Keeps one of the rows that are alike in the chosen fields."
    settings = DedupeSettings
    controls = (
        FieldChoices("by", "Rows are alike in", help="Left empty, in all fields."),
        Choice(
            "keep",
            "Keep",
            (
                ("first", "The first row"),
                ("last", "The last row"),
                ("lowest", "The row with the lowest…"),
                ("highest", "The row with the highest…"),
            ),
            default="first",
        ),
        FieldChoice("field", "Field", when=("keep", _BY_VALUE)),
    )

    def lower(self, settings: DedupeSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        plan = table.relation.plan
        alike = pick_all(table, settings.by, "by") or plan.columns
        keep = _last if settings.keep == "last" else _first
        return with_rows(table, keep(plan, alike, _order(settings, table)), table.ordered)

    def summary(self, settings: DedupeSettings) -> str:
        kept = f"{settings.keep} {settings.field}".rstrip()
        return f"By {listed(settings.by) or 'all fields'}, keeps the {kept}"


def _order(settings: DedupeSettings, table: Table) -> tuple[SortKey, ...]:
    if settings.keep not in _BY_VALUE:
        if settings.field:
            raise refusal("A field is for keeping the lowest or the highest. Leave it out.", "field")
        return row_order(table)
    if not settings.field:
        raise refusal("Choose a field.", "field")
    return (SortKey(pick(table, settings.field, "field"), settings.keep == "highest"),)


def _first(plan: Plan, alike: tuple[Column, ...], order: tuple[SortKey, ...]) -> Plan:
    number = Windowed(Column.new(INTEGER), "row_number")
    return Filter(Window(plan, alike, order, (number,)), Compare("eq", number.output, 1))


def _last(plan: Plan, alike: tuple[Column, ...], order: tuple[SortKey, ...]) -> Plan:
    marked, [mark] = extend(plan, [Literal(True, BOOLEAN)])
    following = Windowed(Column.new(BOOLEAN), "lead", mark)
    return Filter(Window(marked, alike, order, (following,)), IsNull(following.output))
