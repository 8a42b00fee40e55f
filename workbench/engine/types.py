"""The seven value types, and a field: a name with a type."""

import re
from dataclasses import dataclass
from enum import StrEnum

from workbench.engine.errors import UserError
from workbench.engine.words import gettext

MAX_PRECISION = 38


class Kind(StrEnum):
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    TEXT = "text"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"


@dataclass(frozen=True)
class Type:
    kind: Kind
    precision: int = 0
    scale: int = 0

    @classmethod
    def parse(cls, text: str) -> "Type":
        spelled = text.strip().lower()
        if match := re.fullmatch(r"decimal\s*\(\s*(\d{1,3})\s*,\s*(\d{1,3})\s*\)", spelled):
            return decimal(int(match[1]), int(match[2]))
        if spelled in set(Kind) - {Kind.DECIMAL}:
            return cls(Kind(spelled))
        raise UserError(
            gettext(
                "“{text}” is not a type. Use integer, decimal(p,s), float, text, boolean, date or timestamp."
            ).format(text=text)
        )

    @property
    def is_number(self) -> bool:
        return self.kind in (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT)

    @property
    def is_temporal(self) -> bool:
        return self.kind in (Kind.DATE, Kind.TIMESTAMP)

    def __str__(self) -> str:
        return f"decimal({self.precision},{self.scale})" if self.kind is Kind.DECIMAL else self.kind.value


def decimal(precision: int, scale: int) -> Type:
    if not (1 <= precision <= MAX_PRECISION and 0 <= scale <= precision):
        raise UserError(
            gettext(
                "decimal({precision},{scale}) is not a type: it takes 1 to {max_precision} digits, and no "
                "more than those after the point."
            ).format(precision=precision, scale=scale, max_precision=MAX_PRECISION)
        )
    return Type(Kind.DECIMAL, precision, scale)


def can_fit(source: Type, target: Type) -> bool:
    """Whether some value of the source's type, other than NULL, can be stored as the target's."""
    return (
        source == target
        or Kind.TEXT in (source.kind, target.kind)
        or (source.is_number and target.is_number)
        or (source.is_temporal and target.is_temporal)
    )


INTEGER = Type(Kind.INTEGER)
FLOAT = Type(Kind.FLOAT)
TEXT = Type(Kind.TEXT)
BOOLEAN = Type(Kind.BOOLEAN)
DATE = Type(Kind.DATE)
TIMESTAMP = Type(Kind.TIMESTAMP)


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
