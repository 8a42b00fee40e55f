from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field, model_validator

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Selection
from etl.operators.findings import each
from etl.operators.parsing import Filled, with_field_lines
from etl.operators.slots import Slot, pick, rebuild
from workbench.engine.definitions import Definition, Name


class Kept(Definition):
    field: Filled
    name: Name = ""

    @model_validator(mode="before")
    @classmethod
    def _name_only_if_it_differs(cls, data: object) -> object:
        if isinstance(data, dict) and data.get("name") == data.get("field"):
            return {key: value for key, value in data.items() if key != "name"}
        return data


class SelectSettings(Definition):
    fields: list[Kept] = Field(min_length=1)


class SelectFields(Operator[SelectSettings]):
    name = "select"
    label = _("Select fields")
    group = "Columns"
    icon = "columns-3"
    help = _("Keeps, renames and reorders fields.")
    settings = SelectSettings
    controls = (Selection("fields", _("Fields")),)

    def lower(self, settings: SelectSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        columns = each("fields", settings.fields, lambda kept: pick(table, kept.field, "field"))
        slots = [
            Slot(kept.name or kept.field, column, table.notes.get(kept.field), ("fields", index, "name"))
            for index, (kept, column) in enumerate(zip(settings.fields, columns, strict=True))
        ]
        return rebuild(table, slots)

    def summary(self, settings: SelectSettings) -> str:
        renamed = sum(bool(kept.name) for kept in settings.fields)
        kept = ngettext("{count:,} field", "{count:,} fields", len(settings.fields)).format(
            count=len(settings.fields)
        )
        return gettext("{kept}, {renamed:,} renamed").format(kept=kept, renamed=renamed) if renamed else kept

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        return with_field_lines(settings, "fields")
