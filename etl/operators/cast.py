from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from django.utils.translation import gettext, ngettext, pgettext
from django.utils.translation import gettext_lazy as _
from pydantic import AfterValidator, Field

from etl.operators.base import Audit, Operator, Remark, Scope, Table
from etl.operators.controls import Choice, FieldChoice, Lines, Switch
from etl.operators.conversions import always_fits, convert, present
from etl.operators.findings import each
from etl.operators.parsing import Filled
from etl.operators.slots import extend, in_order, pick, rebuild, refuse_repeats, slots_of
from etl.operators.wording import listed, shortened
from workbench.engine.dateformats import COMMON_FORMATS, DateFormat
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError, placed
from workbench.engine.expressions import And, Column, Expression, IsNull, Not, Or
from workbench.engine.plan import Aggregate, Filter, Function, Limit, Measure, Project
from workbench.engine.rowwise import as_text, only_if
from workbench.engine.types import TEXT, Type

_TYPES = ("text", "integer", "decimal(18,2)", "decimal(18,4)", "float", "boolean", "date", "timestamp")
_FORMATS = (*COMMON_FORMATS, "dd/mm/yyyy", "mm/dd/yyyy", "dd.mm.yyyy", "yyyy/mm/dd hh:mi:ss")


class Change(Definition):
    field: Filled
    type: Annotated[str, AfterValidator(lambda spelled: str(Type.parse(spelled)))]
    format: str = ""
    round: bool = False


class CastSettings(Definition):
    fields: list[Change] = Field(min_length=1)
    on_error: Literal["fail", "set_null"] = "fail"


@dataclass(frozen=True)
class _Conversion:
    change: Change
    source: Column
    value: Expression

    @property
    def fails(self) -> Expression:
        return And((Not(IsNull(present(self.source))), IsNull(self.value)))

    @property
    def target(self) -> str:
        return self.change.type + (
            " " + gettext("in the format {format}").format(format=self.change.format)
            if self.change.format
            else ""
        )


class ChangeType(Operator[CastSettings]):
    name = "cast"
    label = _("Change type")
    group = "Columns"
    icon = "transform"
    help = _("Turns fields into other types, and never rounds a value unless told to.")
    settings = CastSettings
    controls = (
        Lines(
            "fields",
            _("Fields"),
            (
                FieldChoice("field", _("Field")),
                Choice("type", _("New type"), tuple(zip(_TYPES, _TYPES, strict=True)), open=True),
                Choice(
                    "format",
                    _("Written as"),
                    tuple(zip(_FORMATS, _FORMATS, strict=True)),
                    open=True,
                    when=("type", ("date", "timestamp")),
                    help=_("Left empty, values are read like 2024-03-10 14:30:00 or 20240310."),
                ),
                Switch(
                    "round",
                    _("Allow rounding"),
                    default=False,
                    help=_("Numbers are rounded to fit, and a date leaves out the time of day."),
                ),
            ),
            _("field"),
        ),
        Choice(
            "on_error",
            _("If a value does not fit"),
            (("fail", _("Fail, and show the value")), ("set_null", _("Make it NULL, and count it"))),
            default="fail",
        ),
    )

    def lower(self, settings: CastSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        refuse_repeats((change.field for change in settings.fields), "fields", "field")
        conversions = each("fields", settings.fields, lambda change: _conversion(table, change))
        slots = slots_of(table)
        for conversion in conversions:
            slots[conversion.change.field] = slots[conversion.change.field].holding(conversion.value)
        fallible = [one for one in conversions if not always_fits(one.source.type, one.value.type)]
        audit = _first_failure if settings.on_error == "fail" else _failure_counts
        return rebuild(table, slots.values(), (audit(table, fallible),) if fallible else ())

    def summary(self, settings: CastSettings) -> str:
        return listed(
            pgettext("cast", "{field} to {type}").format(field=change.field, type=change.type)
            for change in settings.fields
        )


def _conversion(table: Table, change: Change) -> _Conversion:
    source, type = pick(table, change.field, "field"), Type.parse(change.type)
    with placed("format"):
        if change.format and not type.is_temporal:
            raise UserError(gettext("A format is for reading a date or a timestamp. Leave it out."))
        format = DateFormat.parse(change.format) if change.format else None
    with placed("type"):
        return _Conversion(change, source, convert(source, type, format, change.round))


def _first_failure(table: Table, conversions: list[_Conversion]) -> Audit:
    def judge(rows: list[tuple[Any, ...]]) -> list[Remark]:
        for conversion, value in zip(conversions, rows[0] if rows else (), strict=False):
            if value is not None:
                raise UserError(
                    gettext(
                        "The value “{value}” of {field} does not fit the type {target}. "
                        "Replace it first, or let such values be rounded or made NULL."
                    ).format(value=shortened(value), field=conversion.change.field, target=conversion.target)
                )
        return []

    failing = Filter(table.relation.plan, Or(tuple(one.fails for one in conversions)))
    values = tuple((Column.new(TEXT), only_if(one.fails, as_text(one.source))) for one in conversions)
    return Audit(Project(Limit(in_order(failing, table.ordered), 1), values), judge)


def _failure_counts(table: Table, conversions: list[_Conversion]) -> Audit:
    def judge(rows: list[tuple[Any, ...]]) -> list[Remark]:
        return [
            Remark(
                ngettext(
                    "{count:,} value of {field} did not fit the type {type}, and became NULL.",
                    "{count:,} values of {field} did not fit the type {type}, and became NULL.",
                    count,
                ).format(count=count, field=one.change.field, type=one.target),
                is_warning=True,
            )
            for one, count in zip(conversions, rows[0], strict=True)
            if count
        ]

    plan, flags = extend(table.relation.plan, (one.fails for one in conversions))
    return Audit(Aggregate(plan, (), tuple(Measure.of(Function.COUNT, None, flag) for flag in flags)), judge)
