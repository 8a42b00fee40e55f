"""A rule, as a form and a definition file both give it."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from workbench.engine.definitions import Code, Definition, Description, Name, natural
from workbench.engine.errors import UserError
from workbench.engine.reading.report import counted
from workbench.engine.types import INTEGER, TEXT, Type
from workbench.engine.values import value_text

MAX_RULES, MAX_VALUES, MAX_RECENT, MAX_DAYS = 100, 1000, 100, 36_500
RECENT = 7
VALUES_NAMED = 8


class Check(StrEnum):
    NOT_EMPTY = "not_empty"
    UNIQUE = "unique"
    RANGE = "range"
    ALLOWED_VALUES = "allowed_values"
    ROW_COUNT = "row_count"
    FRESHNESS = "freshness"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def needs(self) -> list[tuple[str, ...]]:
        """Of each of these, a rule gives at least one key."""
        return _NEEDS_ONE_OF.get(self, [])

    def accepts(self, type: Type) -> bool:
        if self is Check.RANGE:
            return type.is_number or type.is_temporal
        return type.is_temporal or type in (TEXT, INTEGER) or self is not Check.FRESHNESS


KEYS = {
    Check.NOT_EMPTY: ("field",),
    Check.UNIQUE: ("fields",),
    Check.RANGE: ("field", "min", "max"),
    Check.ALLOWED_VALUES: ("field", "values"),
    Check.ROW_COUNT: ("below", "above", "last"),
    Check.FRESHNESS: ("field", "days"),
}
_NEEDS_ONE_OF: dict[Check, list[tuple[str, ...]]] = {
    Check.UNIQUE: [("fields",)],
    Check.RANGE: [("field",), ("min", "max")],
    Check.ALLOWED_VALUES: [("field",), ("values",)],
    Check.ROW_COUNT: [("below", "above")],
    Check.FRESHNESS: [("field",), ("days",)],
}


def _plain(value: object) -> object:
    if isinstance(value, bool):
        return value
    if isinstance(value, str | int | float | Decimal | date):
        return natural(value_text(value))
    raise UserError("A value is a number, a text, a date, true or false. NULL always passes.")


Plain = Annotated[Any, BeforeValidator(_plain)]


class RuleDefinition(Definition):
    check: Check
    field: str | None = Field(None, min_length=1)
    fields: list[str] = []
    min: Plain = None
    max: Plain = None
    values: list[Plain] = Field([], max_length=MAX_VALUES)
    below: int | None = Field(None, ge=0, lt=100)
    above: int | None = Field(None, ge=0, le=1_000_000)
    last: int = Field(RECENT, ge=1, le=MAX_RECENT)
    days: int | None = Field(None, ge=0, le=MAX_DAYS)
    action: Literal["warn", "block"] = "warn"

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        given = self.dump().keys() - {"check", "action"}
        if foreign := sorted(given - set(KEYS[self.check])):
            raise UserError(f"“{self.check}” takes {', '.join(KEYS[self.check])}, but no “{foreign[0]}”.")
        for keys in self.check.needs:
            if given.isdisjoint(keys):
                raise UserError(f"“{self.check}” needs {' or '.join(f'“{key}”' for key in keys)}.")
        if len(set(self.fields)) < len(self.fields):
            raise UserError("Name each field once.")
        return self

    @property
    def blocks(self) -> bool:
        return self.action == "block"

    @property
    def names(self) -> list[str]:
        return [self.field] if self.field else self.fields

    @property
    def words(self) -> str:
        match self.check:
            case Check.NOT_EMPTY:
                return f"{self.field} is not empty" if self.field else "There is at least one row"
            case Check.UNIQUE:
                return f"{' + '.join(self.fields)} is unique"
            case Check.RANGE:
                ends = (("at least", self.min), ("at most", self.max))
                return f"{self.field} is " + " and ".join(f"{w} {end}" for w, end in ends if end is not None)
            case Check.ALLOWED_VALUES:
                named, more = self.values[:VALUES_NAMED], len(self.values) - VALUES_NAMED
                rest = f" and {more:,} more" if more > 0 else ""
                return f"{self.field} is one of {', '.join(map(value_text, named))}{rest}"
            case Check.ROW_COUNT:
                sides = ((self.below, "below"), (self.above, "above"))
                shares = " or ".join(f"{share}% {side}" for share, side in sides if share is not None)
                return f"The row count is at most {shares} the median of the last {self.last}"
            case Check.FRESHNESS:
                return f"The latest {self.field} is at most {counted(self.days or 0, 'day')} old"


class ChecksDefinition(Definition):
    """All the rules of one dataset. Its name, description and owner stay the dataset's own."""

    kind: Literal["checks"]
    code: Code
    name: Name | None = None
    description: Description | None = None
    owner: str | None = None
    rules: list[RuleDefinition] = Field(max_length=MAX_RULES)

    @property
    def notes(self) -> list[str]:
        """Every object of a file may have these keys."""
        given = [key for key in ("name", "description", "owner") if getattr(self, key)]
        return [f"“{key}” has no effect on checks: the dataset keeps its own." for key in given]
