from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field, field_serializer, field_validator

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Code, Lines, Text
from etl.operators.parsing import NewName, Source
from etl.operators.slots import Slot, rebuild, slots_of
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError, placed
from workbench.engine.expressions import Expression


class Computed(Definition):
    name: NewName
    formula: Source


def _as_lines(columns: object) -> object:
    if isinstance(columns, dict):
        return [{"name": name, "formula": formula} for name, formula in columns.items()]
    return columns


class FormulaSettings(Definition):
    columns: list[Computed] = Field(min_length=1)

    _from_mapping = field_validator("columns", mode="before")(_as_lines)

    @field_validator("columns")
    @classmethod
    def _fit_a_mapping(cls, columns: list[Computed]) -> list[Computed]:
        names = [column.name for column in columns]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise UserError(
                gettext(
                    "Two formulas are named “{repeated}”. Rename one, or move it to another node."
                ).format(repeated=repeated)
            )
        return columns

    @field_serializer("columns")
    def _as_mapping(self, columns: list[Computed]) -> dict[str, str]:
        return {column.name: column.formula for column in columns}


class AddFormulas(Operator[FormulaSettings]):
    name = "formula"
    label = _("Formula")
    group = "Columns"
    icon = "math-function"
    help = _("Works out new fields, or new values for a field, from each row.")
    expands = "columns"
    settings = FormulaSettings
    controls = (
        Lines(
            "columns",
            _("Formulas"),
            (
                Text(
                    "name",
                    _("Field name"),
                    names_field=True,
                    help=_("A field that has this name is replaced."),
                ),
                Code("formula", _("Formula"), "formula"),
            ),
            _("formula"),
        ),
    )

    def lower(self, settings: FormulaSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        from workbench.engine.language.formulas import compile_formula

        [table] = inputs
        for index, column in enumerate(settings.columns):
            with placed("columns", index, "formula"):
                value = compile_formula(column.formula, table.relation, scope.macros)
            with placed("columns", index):
                table = _with_field(table, column.name, value)
        return table

    def summary(self, settings: FormulaSettings) -> str:
        return listed(column.name for column in settings.columns)

    def written(self, settings: dict[str, Any]) -> list[Any]:
        lines = _as_lines(settings.get("columns"))
        return [e.get("formula") for e in lines if isinstance(e, dict)] if isinstance(lines, list) else []

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {key: _as_lines(value) if key == "columns" else value for key, value in settings.items()}


def _with_field(table: Table, name: str, value: Expression) -> Table:
    slots = slots_of(table)
    copied = next((slot.note for slot in slots.values() if slot.value is value), None)
    slots[name] = slots[name].holding(value) if name in slots else Slot(name, value, copied, ("name",))
    return rebuild(table, slots.values())
