from collections.abc import Sequence
from typing import Literal as OneOf

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Choice, FieldChoice, Lines, ValueChoice
from etl.operators.findings import each, refusal
from etl.operators.parsing import Filled, ValueText
from etl.operators.slots import pick, rebuild, refuse_repeats, slots_of
from workbench.engine.definitions import Definition
from workbench.engine.errors import placed
from workbench.engine.expressions import Column, Compare, Expression, Literal
from workbench.engine.rowwise import call, first_match, text
from workbench.engine.types import TEXT
from workbench.engine.values import parse_value

# Each is a call around the one before, and expressions cannot nest without end.
_MOST_PARTS = 50


class Replacement(Definition):
    old: ValueText
    new: ValueText | None = None


class ReplaceSettings(Definition):
    field: Filled
    match: OneOf["whole", "part"] = "whole"
    values: list[Replacement] = Field(min_length=1)


class ReplaceValues(Operator[ReplaceSettings]):
    name = "replace"
    label = _("Replace values")
    group = "Columns"
    icon = "replace"
    help = _("Swaps whole values of a field, or parts of its text, for others.")
    settings = ReplaceSettings
    controls = (
        FieldChoice("field", _("Field")),
        Choice(
            "match",
            _("Match"),
            (("whole", _("The whole value")), ("part", _("Part of the text"))),
            default="whole",
        ),
        Lines(
            "values",
            _("Replacements"),
            (
                ValueChoice("old", _("Find"), "field"),
                ValueChoice(
                    "new",
                    _("Replace with"),
                    "field",
                    help=_("Left empty, a whole value becomes NULL, and a part is removed."),
                ),
            ),
            _("replacement"),
        ),
    )

    def lower(self, settings: ReplaceSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        column = pick(table, settings.field, "field")
        replaced = _wholes if settings.match == "whole" else _parts
        slots = slots_of(table)
        slots[settings.field] = slots[settings.field].holding(replaced(column, settings.values))
        return rebuild(table, slots.values())

    def summary(self, settings: ReplaceSettings) -> str:
        return ngettext(
            "{count:,} value in {field}", "{count:,} values in {field}", len(settings.values)
        ).format(count=len(settings.values), field=settings.field)


def _wholes(column: Column, replacements: list[Replacement]) -> Expression:
    def case(replacement: Replacement) -> tuple[Expression, Expression]:
        with placed("old"):
            test = Compare("eq", column, parse_value(replacement.old, column.type))
        with placed("new"):
            new = None if replacement.new is None else parse_value(replacement.new, column.type)
        return test, Literal(new, column.type)

    refuse_repeats((replacement.old for replacement in replacements), "values", "old")
    return first_match(each("values", replacements, case), column)


def _parts(column: Column, replacements: list[Replacement]) -> Expression:
    if column.type != TEXT:
        raise refusal(
            gettext("Only text has parts, and this field is {type}. Match the whole value.").format(
                type=column.type
            ),
            "match",
        )
    if len(replacements) > _MOST_PARTS:
        raise refusal(
            gettext("A node replaces at most {most_parts} parts. Move the rest to another node.").format(
                most_parts=_MOST_PARTS
            ),
            "values",
        )
    value: Expression = column
    for index, replacement in enumerate(replacements):
        if not replacement.old:
            raise refusal(gettext("Enter the text to find."), "values", index, "old")
        value = call("replace", TEXT, value, text(replacement.old), text(replacement.new or ""))
    return value
