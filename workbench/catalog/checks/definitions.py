"""A rule, as a form and a definition file both give it."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext, ngettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator, Field, model_validator

from workbench.engine.definitions import Code, Definition, Description, Name, natural
from workbench.engine.errors import UserError
from workbench.engine.types import INTEGER, TEXT, Type
from workbench.engine.values import value_text
from workbench.ui.words import Words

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
    def label(self) -> Words:
        return _LABELS[self]

    @property
    def needs(self) -> list[tuple[str, ...]]:
        """Of each of these, a rule gives at least one key."""
        return _NEEDS_ONE_OF.get(self, [])

    def accepts(self, type: Type) -> bool:
        if self is Check.RANGE:
            return type.is_number or type.is_temporal
        return type.is_temporal or type in (TEXT, INTEGER) or self is not Check.FRESHNESS


_LABELS = {
    Check.NOT_EMPTY: pgettext_lazy("check", "Not empty"),
    Check.UNIQUE: _("Unique"),
    Check.RANGE: _("Range"),
    Check.ALLOWED_VALUES: _("Allowed values"),
    Check.ROW_COUNT: _("Row count"),
    Check.FRESHNESS: _("Freshness"),
}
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
    raise UserError(gettext("A value is a number, a text, a date, true or false. NULL always passes."))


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
            raise UserError(gettext("Name each field once."))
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
                return (
                    gettext("{field} is not empty").format(field=self.field)
                    if self.field
                    else gettext("There is at least one row")
                )
            case Check.UNIQUE:
                return gettext("{fields} is unique").format(fields=" + ".join(self.fields))
            case Check.RANGE:
                ends = ((gettext("at least {end}"), self.min), (gettext("at most {end}"), self.max))
                within = pgettext("between conditions", " and ").join(
                    said.format(end=end) for said, end in ends if end is not None
                )
                return gettext("{field} is {within}").format(field=self.field, within=within)
            case Check.ALLOWED_VALUES:
                named, more = self.values[:VALUES_NAMED], len(self.values) - VALUES_NAMED
                values = ", ".join(map(value_text, named))
                if more > 0:
                    values = gettext("{names} and {more:,} more").format(names=values, more=more)
                return gettext("{field} is one of {values}").format(field=self.field, values=values)
            case Check.ROW_COUNT:
                sides = ((self.below, gettext("{share} below")), (self.above, gettext("{share} above")))
                shares = pgettext("between conditions", " or ").join(
                    side.format(share=f"{share}%") for share, side in sides if share is not None
                )
                return gettext("The row count is at most {shares} the median of the last {last}").format(
                    shares=shares, last=self.last
                )
            case Check.FRESHNESS:
                return ngettext(
                    "The latest {field} is at most {count:,} day old",
                    "The latest {field} is at most {count:,} days old",
                    self.days or 0,
                ).format(count=self.days or 0, field=self.field)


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
