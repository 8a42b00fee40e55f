"""A tag's definition. `TagDefinition.parse` gives the class of its method."""

import math
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext
from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from scheduling.definitions import OPERATIONS_KEYS, JobDefinition
from tags.offline.logic import DateField, Entity
from tags.offline.windows import Window
from workbench.engine.conditions import Condition
from workbench.engine.definitions import Code, Definition, Name, Reference
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.values import value_text

MAX_LAYERS = 100
MAX_BANDS = 100
MAX_TOP = 20


def _constant(value: object) -> object:
    if isinstance(value, date | Decimal):
        value = value_text(value) if isinstance(value, date) else float(value)
    if not isinstance(value, int | float | str) or value == "":
        raise UserError(gettext("Enter a value: a text, a number, or true or false."))
    if not isinstance(value, str) and not (abs(value) < 2**63 and math.isfinite(value)):
        raise UserError(
            gettext("{value} is too large for a number. Put it in quotes to make it a text.").format(
                value=value
            )
        )
    if (
        isinstance(value, str)
        and not value.isprintable()
        and value != value.encode(errors="replace").decode()
    ):
        raise UserError(gettext("The value is not valid text: it has a broken character. Type it again."))
    return value


Constant = Annotated[Any, BeforeValidator(_constant)]


class TagDefinition(JobDefinition):
    method: str
    category: Name = ""
    lookup: Code | None = None
    status: Literal["active", "retired"] = "active"

    @classmethod
    def parse(cls, data: object) -> Any:
        if cls is not TagDefinition or not isinstance(data, dict):
            return super().parse(data)
        if not isinstance(method := data.get("method"), str) or method not in METHODS:
            given = f"“{method}” is not a method." if "method" in data else "This is required."
            raise Invalid([Finding(("method",), f"{given} Choose one of {', '.join(METHODS)}.")])
        if data.get("status") == "retired":
            data = {key: value for key, value in data.items() if key not in OPERATIONS_KEYS}
        return METHODS[method].parse(data)

    @property
    def is_retired(self) -> bool:
        return self.status == "retired"


class MetricTag(TagDefinition):
    dataset: Reference
    metric: str


class Layer(Definition):
    value: Constant
    when: Condition


class RulesTag(TagDefinition):
    layers: list[Layer] = Field(min_length=1, max_length=MAX_LAYERS)
    default: Constant | None = None


class BandsTag(TagDefinition):
    tag: Reference
    edges: list[Constant] = Field(default=[], max_length=MAX_BANDS - 1)
    """Ascending. Each is the least value of the band above it."""
    quantiles: int | None = Field(default=None, ge=2, le=MAX_BANDS)
    labels: list[Constant] = []
    """From the lowest band up. Left out, they are 1, 2, 3 and so on."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.edges) == bool(self.quantiles):
            raise UserError(gettext("Give either edges or a number of quantiles."))
        if self.labels and len(self.labels) != self.count:
            raise UserError(
                gettext("There are {count} bands, so give {count} labels, not {given}.").format(
                    count=self.count, given=len(self.labels)
                )
            )
        return self

    @property
    def count(self) -> int:
        return self.quantiles or len(self.edges) + 1

    @property
    def values(self) -> list[Any]:
        return self.labels or list(range(1, self.count + 1))


class PreferenceTag(TagDefinition):
    source: Reference
    date: DateField | None = None
    entity: Entity
    filter: Condition | None = None
    field: str
    sum: str | None = None
    """The field whose sum ranks the values. Left out, their number of rows does."""
    window: Window = "all"
    top: int = Field(default=1, ge=1, le=MAX_TOP)


class FormulaTag(TagDefinition):
    formula: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]


class ListTag(TagDefinition):
    source: Reference
    entity: Entity
    field: str | None = None
    value: Constant | None = None

    @model_validator(mode="after")
    def _one_value(self) -> Self:
        if (self.field is None) == (self.value is None):
            raise UserError(
                gettext("Give either the field that holds the values, or one value for every ID.")
            )
        return self


METHODS: dict[str, type[TagDefinition]] = {
    "metric": MetricTag,
    "rules": RulesTag,
    "bands": BandsTag,
    "preference": PreferenceTag,
    "formula": FormulaTag,
    "list": ListTag,
}
