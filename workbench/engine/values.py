"""Single values: reading what a person typed, and writing a value so that it reads back the same."""

import math
from datetime import date, datetime
from decimal import Context, Decimal, InvalidOperation

from workbench.engine.errors import UserError
from workbench.engine.types import Kind, Type
from workbench.engine.words import gettext

Value = bool | int | Decimal | float | str | datetime | date

# Python's default of 28 digits would round a decimal(38,s).
EXACT = Context(prec=100)


def parse_number(text: str) -> Decimal:
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite():
        raise UserError(
            gettext("“{text}” is not a number. Write it like 1234.5, without grouping.").format(text=text)
        )
    return number


def bounds(type: Type) -> tuple[Decimal, Decimal]:
    """The least and the greatest value of an integer or decimal type."""
    if type.kind is Kind.INTEGER:
        return Decimal(-(2**63)), Decimal(2**63 - 1)
    greatest = Decimal(10**type.precision - 1).scaleb(-type.scale, EXACT)
    return greatest.copy_negate(), greatest


def round_to(number: Decimal, type: Type, rounding: str | None = None) -> int | Decimal:
    """A number within the type's bounds, as a value of that type."""
    rounded = number.quantize(Decimal(1).scaleb(-type.scale), rounding, EXACT)
    return int(rounded) if type.kind is Kind.INTEGER else rounded


def parse_value(text: str, type: Type) -> Value:
    """Reads `text` as `type`, and refuses it if anything would be lost."""
    match type.kind:
        case Kind.TEXT:
            return text
        case Kind.BOOLEAN:
            if (word := text.strip().lower()) not in ("true", "false"):
                raise UserError(gettext("“{text}” is not true or false.").format(text=text))
            return word == "true"
        case Kind.FLOAT:
            if not math.isfinite(approximate := float(parse_number(text))):
                raise UserError(gettext("{text} is too large for a float.").format(text=text))
            return approximate
        case Kind.INTEGER | Kind.DECIMAL:
            number, (least, greatest) = parse_number(text), bounds(type)
            if not least <= number <= greatest or round_to(number, type) != number:
                raise UserError(gettext("{text} does not fit the type {type}.").format(text=text, type=type))
            return round_to(number, type)
        case Kind.DATE:
            try:
                return date.fromisoformat(text.strip())
            except ValueError:
                raise UserError(
                    gettext("“{text}” is not a date. Write it like 2024-03-10.").format(text=text)
                ) from None
        case Kind.TIMESTAMP:
            try:
                moment = datetime.fromisoformat(text.strip())
            except ValueError:
                raise UserError(
                    gettext("“{text}” is not a time. Write it like 2024-03-10 14:30:00.").format(text=text)
                ) from None
            if moment.tzinfo:
                raise UserError(
                    gettext("Write “{text}” without an offset: times are in the project's time zone.").format(
                        text=text
                    )
                )
            return moment


def value_text(value: Value) -> str:
    """The plain spelling of a value: ISO 8601, with no grouping. JSON carries values in this form."""
    match value:
        case bool():
            return "true" if value else "false"
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.isoformat(" ")
        case _:
            return str(value)
