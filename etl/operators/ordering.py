"""The setting by which rows are put in order."""

from collections.abc import Sequence
from typing import Literal

from django.utils.translation import gettext_lazy as _

from etl.operators.base import Table
from etl.operators.controls import Choice, FieldChoice
from etl.operators.findings import each
from etl.operators.parsing import Filled
from etl.operators.slots import pick, refuse_repeats
from workbench.engine.definitions import Definition
from workbench.engine.plan import SortKey

ORDER_CONTROLS = (
    FieldChoice("field", _("Field")),
    Choice("direction", _("Direction"), (("asc", _("Ascending")), ("desc", _("Descending"))), default="asc"),
)


class Ordering(Definition):
    field: Filled
    direction: Literal["asc", "desc"] = "asc"


def sort_keys(table: Table, orderings: Sequence[Ordering], key: str) -> tuple[SortKey, ...]:
    def sort_key(ordering: Ordering) -> SortKey:
        return SortKey(pick(table, ordering.field, "field"), ordering.direction == "desc")

    refuse_repeats((ordering.field for ordering in orderings), key, "field")
    return tuple(each(key, orderings, sort_key))


def row_order(table: Table) -> tuple[SortKey, ...]:
    """The order of a `Window` that follows the table's rows: all its columns, if their order is undefined."""
    return () if table.ordered else tuple(SortKey(c, breaks_ties=True) for c in table.relation.plan.columns)
