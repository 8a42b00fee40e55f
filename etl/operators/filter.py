from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Conditions
from etl.operators.slots import with_rows
from etl.operators.wording import listed, shortened
from workbench.engine.conditions import AllOf, Condition, Node, Op, Test, members
from workbench.engine.definitions import Definition
from workbench.engine.errors import placed
from workbench.engine.plan import Filter
from workbench.engine.predicates import bind
from workbench.ui.words import term

_SIGNS = {Op.EQ: "=", Op.NE: "≠", Op.GT: ">", Op.GE: "≥", Op.LT: "<", Op.LE: "≤"}


class FilterSettings(Definition):
    filter: Condition


class FilterRows(Operator[FilterSettings]):
    name = "filter"
    label = _("Filter")
    group = "Rows"
    icon = "filter"
    help = _("Keeps the rows that meet a condition.")
    expands = "filter"
    settings = FilterSettings
    controls = (Conditions("filter", _("Keep rows where")),)

    def lower(self, settings: FilterSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        with placed("filter"):
            predicate = bind(settings.filter, table.relation, scope.macros)
        return with_rows(table, Filter(table.relation.plan, predicate), table.ordered)

    def summary(self, settings: FilterSettings) -> str:
        return shortened(_phrase(settings.filter))


def _phrase(condition: Node, is_nested: bool = False) -> str:
    if isinstance(condition, Test):
        sign = _SIGNS.get(condition.op, term(condition.op.replace("_", " ")))
        return f"{condition.field} {sign} {listed(condition.texts)}".rstrip()
    phrases = [_phrase(member, is_nested=True) for member in members(condition)[1]]
    phrase = (
        pgettext("between conditions", " and ")
        if isinstance(condition, AllOf)
        else pgettext("between conditions", " or ")
    ).join(phrases)
    return f"({phrase})" if is_nested and len(phrases) > 1 else phrase
