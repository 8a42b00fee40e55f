from collections.abc import Sequence

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import FieldChoices, Switch, Text
from etl.operators.findings import refusal
from etl.operators.parsing import NewName
from etl.operators.slots import Slot, build, pick_all, slots_of
from etl.operators.stacking import stack
from etl.operators.widening import common_type
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.expressions import IsNull, Not
from workbench.engine.plan import Filter
from workbench.engine.rowwise import text, try_cast


class UnpivotSettings(Definition):
    fields: list[str] = Field(min_length=1)
    names_to: NewName = "name"
    values_to: NewName = "value"
    drop_null: bool = False


class Unpivot(Operator[UnpivotSettings]):
    name = "unpivot"
    label = _("Unpivot")
    group = "Summarise"
    icon = "table-row"
    help = _("Turns columns into rows, each with the column's name and its value.")
    settings = UnpivotSettings
    controls = (
        FieldChoices("fields", _("Fields to turn into rows")),
        Text("names_to", _("Field for their names"), default="name", names_field=True),
        Text("values_to", _("Field for their values"), default="value", names_field=True),
        Switch("drop_null", _("Leave out NULL values"), default=False),
    )

    def lower(self, settings: UnpivotSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        columns = pick_all(table, settings.fields, "fields")
        if not (type := common_type([column.type for column in columns])):
            examples = {column.type: name for name, column in zip(settings.fields, columns, strict=True)}
            types = listed(
                gettext("{name} is {type}").format(name=name, type=type) for type, name in examples.items()
            )
            raise refusal(
                gettext("One field cannot hold all these: {types}. Use Change type first.").format(
                    types=types
                ),
                "fields",
            )
        kept = [slot for slot in slots_of(table).values() if slot.name not in settings.fields]
        layers = []
        for name, column in zip(settings.fields, columns, strict=True):
            plan = (
                Filter(table.relation.plan, Not(IsNull(column)))
                if settings.drop_null
                else table.relation.plan
            )
            names = Slot(settings.names_to, text(name), place=("names_to",))
            values = Slot(settings.values_to, try_cast(column, type), place=("values_to",))
            layers.append(build(plan, [*kept, names, values], table.ordered))
        return stack(layers)

    def summary(self, settings: UnpivotSettings) -> str:
        return ngettext(
            "{count:,} column into rows", "{count:,} columns into rows", len(settings.fields)
        ).format(count=len(settings.fields))
