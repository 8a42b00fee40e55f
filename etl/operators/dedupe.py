from collections.abc import Sequence
from typing import Literal as OneOf

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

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
from workbench.ui.words import term

_BY_VALUE = ("lowest", "highest")


class DedupeSettings(Definition):
    by: list[str] = []
    keep: OneOf["first", "last", "lowest", "highest"] = "first"
    field: str = ""


class RemoveDuplicates(Operator[DedupeSettings]):
    name = "dedupe"
    label = _("Remove duplicates")
    group = "Rows"
    icon = "copy-off"
    help = _("Keeps one of the rows that are alike in the chosen fields.")
    settings = DedupeSettings
    controls = (
        FieldChoices("by", _("Rows are alike in"), help=_("Left empty, in all fields.")),
        Choice(
            "keep",
            _("Keep"),
            (
                ("first", _("The first row")),
                ("last", _("The last row")),
                ("lowest", _("The row with the lowest…")),
                ("highest", _("The row with the highest…")),
            ),
            default="first",
        ),
        FieldChoice("field", _("Field"), when=("keep", _BY_VALUE)),
    )

    def lower(self, settings: DedupeSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        plan = table.relation.plan
        alike = pick_all(table, settings.by, "by") or plan.columns
        keep = _last if settings.keep == "last" else _first
        return with_rows(table, keep(plan, alike, _order(settings, table)), table.ordered)

    def summary(self, settings: DedupeSettings) -> str:
        kept = f"{term(settings.keep)} {settings.field}".rstrip()
        return gettext("By {fields}, keeps the {kept}").format(
            fields=listed(settings.by) or gettext("all fields"), kept=kept
        )


def _order(settings: DedupeSettings, table: Table) -> tuple[SortKey, ...]:
    if settings.keep not in _BY_VALUE:
        if settings.field:
            raise refusal(gettext("A field is for keeping the lowest or the highest. Leave it out."), "field")
        return row_order(table)
    if not settings.field:
        raise refusal(gettext("Choose a field."), "field")
    return (SortKey(pick(table, settings.field, "field"), settings.keep == "highest"),)


def _first(plan: Plan, alike: tuple[Column, ...], order: tuple[SortKey, ...]) -> Plan:
    number = Windowed(Column.new(INTEGER), "row_number")
    return Filter(Window(plan, alike, order, (number,)), Compare("eq", number.output, 1))


def _last(plan: Plan, alike: tuple[Column, ...], order: tuple[SortKey, ...]) -> Plan:
    marked, [mark] = extend(plan, [Literal(True, BOOLEAN)])
    following = Windowed(Column.new(BOOLEAN), "lead", mark)
    return Filter(Window(marked, alike, order, (following,)), IsNull(following.output))
