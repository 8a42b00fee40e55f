from collections.abc import Sequence

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import FieldChoices, Switch, Text
from etl.operators.findings import refusal
from etl.operators.parsing import NewName
from etl.operators.slots import Slot, pick_all, rebuild, slots_of
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.expressions import And, IsNull, Not
from workbench.engine.rowwise import as_text, call, only_if, text
from workbench.engine.types import TEXT


class MergeSettings(Definition):
    fields: list[str] = Field(min_length=1)
    separator: str = ""
    name: NewName
    remove: bool = False


class MergeColumns(Operator[MergeSettings]):
    name = "merge"
    label = _("Merge columns")
    group = "Columns"
    icon = "arrows-join-2"
    help = _("Joins the values of several fields into one text.")
    settings = MergeSettings
    controls = (
        FieldChoices("fields", _("Fields"), help=_("In this order. NULL is skipped.")),
        Text("separator", _("Separator"), default="", help=_("Taken as it is typed, spaces too.")),
        Text("name", _("New field's name"), names_field=True),
        Switch("remove", _("Remove the original fields"), default=False),
    )

    def lower(self, settings: MergeSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        columns = pick_all(table, settings.fields, "fields")
        if len(columns) < 2:
            raise refusal(gettext("Choose at least two fields."), "fields")
        joined = call("concat_ws", TEXT, text(settings.separator), *map(as_text, columns))
        merged = Slot(settings.name, only_if(Not(And(tuple(map(IsNull, columns)))), joined), place=("name",))
        removed = settings.fields if settings.remove else ()
        return rebuild(
            table, [*(slot for slot in slots_of(table).values() if slot.name not in removed), merged]
        )

    def summary(self, settings: MergeSettings) -> str:
        return pgettext("merge", "{fields} into {name}").format(
            fields=listed(settings.fields), name=settings.name
        )
