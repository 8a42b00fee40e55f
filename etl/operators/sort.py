from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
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
    label = _("Sort and top N")
    group = "Rows"
    icon = "sort-descending"
    help = _("Puts the rows in order, and can keep only the first of them.")
    settings = SortSettings
    controls = (
        Lines("by", _("Sort by"), ORDER_CONTROLS, _("field"), help=_("NULL comes last in either direction.")),
        Number("top", _("Keep the top"), help=_("A number of rows. Left empty, all are kept.")),
    )

    def lower(self, settings: SortSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        plan = Sort(table.relation.plan, sort_keys(table, settings.by, "by"))
        return with_rows(table, Limit(plan, settings.top) if settings.top else plan, ordered=True)

    def summary(self, settings: SortSettings) -> str:
        fields = listed(f"{each.field} {'↓' if each.direction == 'desc' else '↑'}" for each in settings.by)
        return (
            gettext("Top {top:,} by {fields}").format(top=settings.top, fields=fields)
            if settings.top
            else gettext("By {fields}").format(fields=fields)
        )

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        return with_field_lines(settings, "by")
