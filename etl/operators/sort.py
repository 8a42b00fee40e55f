from collections.abc import Sequence
from typing import Any

from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Lines, Number
from etl.operators.ordering import ORDER_CONTROLS, Ordering, sort_keys
from etl.operators.parsing import Count, with_field_lines
from etl.operators.slots import with_rows
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.plan import Limit, Sort


class SortSettings(Definition):
    by: list[Ordering] = Field(min_length=1)
    top: Count | None = None


class SortRows(Operator[SortSettings]):
    name = "sort"
    label = "Sort and top N"
    group = "Rows"
    icon = "sort-descending"
    help = "Puts the rows in order, and can keep only the first of them."
    settings = SortSettings
    controls = (
        Lines("by", "Sort by", ORDER_CONTROLS, "field", help="NULL comes last in either direction."),
        Number("top", "Keep the top", help="A number of rows. Left empty, all are kept."),
    )

    def lower(self, settings: SortSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        plan = Sort(table.relation.plan, sort_keys(table, settings.by, "by"))
        return with_rows(table, Limit(plan, settings.top) if settings.top else plan, ordered=True)

    def summary(self, settings: SortSettings) -> str:
        fields = listed(f"{each.field} {'↓' if each.direction == 'desc' else '↑'}" for each in settings.by)
        return f"Top {settings.top:,} by {fields}" if settings.top else f"By {fields}"

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        return with_field_lines(settings, "by")
