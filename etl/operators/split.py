from collections.abc import Sequence

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import FieldChoice, Switch, Text, Texts
from etl.operators.findings import refusal
from etl.operators.parsing import Filled, NewName
from etl.operators.slots import Slot, pick, rebuild, slots_of
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.expressions import Literal
from workbench.engine.rowwise import as_text, sql, text
from workbench.engine.types import INTEGER, TEXT

_PART = "list_extract(string_split(a0, a1), a2 + 1)"
_REMAINDER = """CASE WHEN len(string_split(a0, a1)) > a2 THEN substring(a0,
    length(array_to_string(list_slice(string_split(a0, a1), 1, a2), '')) + a2 * length(a1) + 1) END"""


class SplitSettings(Definition):
    field: Filled
    separator: Filled
    into: list[NewName] = Field(min_length=1)
    remove: bool = False


class SplitColumn(Operator[SplitSettings]):
    name = "split"
    label = _("Split column")
    group = "Columns"
    icon = "arrows-split-2"
    help = _("Cuts a field's text into several fields at a separator.")
    settings = SplitSettings
    controls = (
        FieldChoice("field", _("Field")),
        Text("separator", _("Separator"), help=_("Taken as it is typed, spaces too.")),
        Texts(
            "into", _("Names of the parts"), names_field=True, help=_("The last part holds all that remains.")
        ),
        Switch("remove", _("Remove the original field"), default=False),
    )

    def lower(self, settings: SplitSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        whole = as_text(pick(table, settings.field, "field"))
        if len(settings.into) < 2:
            raise refusal(gettext("Name at least two parts."), "into")
        parts = []
        for index, name in enumerate(settings.into):
            cut = _PART if index < len(settings.into) - 1 else _REMAINDER
            value = sql(cut, TEXT, whole, text(settings.separator), Literal(index, INTEGER))
            parts.append(Slot(name, value, place=("into", index)))
        slots = list(slots_of(table).values())
        position = table.relation.names.index(settings.field)
        slots[position + (not settings.remove) : position + 1] = parts
        return rebuild(table, slots)

    def summary(self, settings: SplitSettings) -> str:
        return pgettext("split", "{field} into {into}").format(
            field=settings.field, into=listed(settings.into)
        )
