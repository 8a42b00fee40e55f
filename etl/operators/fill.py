from collections.abc import Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import FieldChoice, Lines, ValueChoice
from etl.operators.findings import each
from etl.operators.parsing import Filled, ValueText
from etl.operators.slots import pick, rebuild, refuse_repeats, slots_of
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.errors import placed
from workbench.engine.expressions import Expression, Literal
from workbench.engine.predicates import is_empty
from workbench.engine.rowwise import first_match
from workbench.engine.values import parse_value


class Filling(Definition):
    field: Filled
    value: ValueText


class FillSettings(Definition):
    fields: list[Filling] = Field(min_length=1)


class FillEmpty(Operator[FillSettings]):
    name = "fill"
    label = _("Fill empty values")
    group = "Columns"
    icon = "droplet-half-2"
    help = _("Puts a value where a field is NULL or empty text.")
    settings = FillSettings
    controls = (
        Lines(
            "fields",
            _("Fields"),
            (FieldChoice("field", _("Field")), ValueChoice("value", _("Fill with"), "field")),
            _("field"),
        ),
    )

    def lower(self, settings: FillSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        refuse_repeats((filling.field for filling in settings.fields), "fields", "field")
        values = each("fields", settings.fields, lambda filling: _filled(table, filling))
        slots = slots_of(table)
        for filling, value in zip(settings.fields, values, strict=True):
            slots[filling.field] = slots[filling.field].holding(value)
        return rebuild(table, slots.values())

    def summary(self, settings: FillSettings) -> str:
        return listed(
            gettext("{field} with {filling}").format(field=filling.field, filling=filling.value)
            for filling in settings.fields
        )


def _filled(table: Table, filling: Filling) -> Expression:
    column = pick(table, filling.field, "field")
    with placed("value"):
        value = Literal(parse_value(filling.value, column.type), column.type)
    return first_match([(is_empty(column), value)], column)
