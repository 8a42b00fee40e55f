from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from etl.operators.base import Audit, Operator, Remark, Scope, Table
from etl.operators.controls import Text
from etl.operators.findings import refusal
from etl.operators.slots import Slot, rebuild, slots_of
from etl.operators.stacking import stack
from etl.operators.widening import common_type
from etl.operators.wording import listed
from workbench.engine.definitions import Definition, Name
from workbench.engine.expressions import Literal
from workbench.engine.relation import Relation
from workbench.engine.rowwise import text, try_cast
from workbench.engine.types import Field

Layer = dict[str, Slot]
"""An input's fields by their names in lower case."""


class UnionSettings(Definition):
    source: Name = ""


class UnionTables(Operator[UnionSettings]):
    name = "union"
    label = _("Union")
    group = "Combine"
    icon = "layers-union"
    help = _("Puts the rows of several inputs one below another, matching fields by name.")
    ports = (_("Input 1"), _("Input 2"))
    takes_more = True
    settings = UnionSettings
    controls = (
        Text(
            "source",
            _("Field for each row's source"),
            names_field=True,
            help=_("If you name one, it holds the id of the node that the row came from."),
        ),
    )

    def lower(self, settings: UnionSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        layers = [{name.casefold(): slot for name, slot in slots_of(table).items()} for table in inputs]
        named = list(zip(scope.input_ids, layers, strict=True))
        fields = [_field(key, named) for key in dict.fromkeys(key for layer in layers for key in layer)]
        tables = []
        for table, (id, layer) in zip(inputs, named, strict=True):
            source = [Slot(settings.source, text(id), place=("source",))] if settings.source else []
            tables.append(rebuild(table, [*(_conformed(layer, field) for field in fields), *source]))
        return replace(stack(tables), audits=_gaps(fields, named))

    def summary(self, settings: UnionSettings) -> str:
        return gettext("By field name")


def _field(key: str, layers: list[tuple[str, Layer]]) -> Field:
    slots = {id: layer[key] for id, layer in layers if key in layer}
    name = next(iter(slots.values())).name
    examples = {slot.value.type: id for id, slot in slots.items()}
    if not (type := common_type(examples)):
        types = pgettext("between conditions", " and ").join(
            gettext("{type} in {id}").format(type=type, id=id) for type, id in examples.items()
        )
        raise refusal(
            gettext(
                "{name} is {types}, and no type holds all of that exactly. Use Change type first."
            ).format(name=name, types=types)
        )
    return Field(name, type)


def _conformed(layer: Layer, field: Field) -> Slot:
    if slot := layer.get(field.name.casefold()):
        return replace(slot.holding(try_cast(slot.value, field.type)), name=field.name)
    return Slot(field.name, Literal(None, field.type))


def _gaps(fields: list[Field], layers: list[tuple[str, Layer]]) -> tuple[Audit, ...]:
    """A field that is misspelled in one input would otherwise just look sparse."""
    remarks = [
        Remark(
            gettext("NULL in the rows of {id}, which has no such field: {missing}.").format(
                id=id, missing=listed(missing)
            )
        )
        for id, layer in layers
        if (missing := [field.name for field in fields if field.name.casefold() not in layer])
    ]
    return (Audit(Relation.scan(fields).plan, lambda rows: remarks),) if remarks else ()
