"""An offline dataset's definition, in each of its three methods."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

from django.utils.translation import gettext
from pydantic import BeforeValidator, Field, field_validator, model_validator

from scheduling.definitions import JobDefinition
from scheduling.logical.joining import Star, pinned
from scheduling.parameters import Parameters
from tags.offline.logic import DateField, Entity, Logic
from workbench.engine.conditions import Condition
from workbench.engine.definitions import Code, Definition, Description, Name, Reference
from workbench.engine.errors import Finding, Invalid, UserError

MAX_FIELDS = 2000
DRAFT_LENGTH = 1_000_000
"""A query that is too long to submit can still be kept, and cut down."""


class OfflineDefinition(JobDefinition):
    """Every method gives one row for each ID, with the ID as its first field."""

    method: str
    if TYPE_CHECKING:
        entity: Entity  # Each method declares it, in its own place among its keys.

    @classmethod
    def parse(cls, data: object) -> Self:
        if cls is not OfflineDefinition or not isinstance(data, dict):
            return super().parse(data)
        if not isinstance(method := data.get("method"), str) or method not in _BY_METHOD:
            wrong = "This is required" if method is None else f"“{str(method)[:80]}” is not a method"
            raise Invalid([Finding(("method",), f"{wrong}. Use one of {', '.join(_BY_METHOD)}.")])
        return cast(Self, _BY_METHOD[method].parse(data))


class _FormHeader(OfflineDefinition):
    method: Literal["form"]


class FormDefinition(Logic, _FormHeader):
    @property
    def star(self) -> Star:
        return Star.of(pinned(self, self.source), self.source, self.associations)


class Chosen(Definition):
    """A field, and what the result says of it."""

    field: str
    name: Name = ""
    description: Description = ""
    lookup: Code | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_name_is_enough(cls, data: Any) -> Any:
        if isinstance(data, str | int):
            return {"field": data}
        if isinstance(data, dict) and "field" not in data and "name" in data:
            return data | {"field": data["name"], "name": ""}
        return data


def _listed(fields: object) -> object:
    """`{city: town}` renames a field, and `{city: {description: …}}` says more."""
    if not isinstance(fields, dict):
        return [] if fields is None else fields
    return [
        {"field": field} | (said if isinstance(said, dict) else {"name": said or ""})
        for field, said in fields.items()
    ]


ChosenFields = Annotated[list[Chosen], BeforeValidator(_listed), Field(max_length=MAX_FIELDS)]


class MappingDefinition(OfflineDefinition):
    method: Literal["mapping"]
    source: Reference
    date: DateField | None = None
    """For a table that has a row for each ID on each day: only the business date's rows are read."""
    entity: Entity
    filter: Condition | None = None
    fields: ChosenFields = []
    """With none, all of them."""


class QueryDefinition(OfflineDefinition):
    method: Literal["sql"]
    entity: Entity
    parameters: Parameters = Field(default={})
    sql: str = Field(max_length=DRAFT_LENGTH)
    fields: ChosenFields = []
    """Those of which there is something to say. The result has all that the query gives."""

    @field_validator("parameters")
    @classmethod
    def _leave_the_catalog(cls, parameters: Parameters) -> Parameters:
        if "catalog" in parameters:
            raise UserError(gettext("${catalog} stands for the project. Give the parameter another name."))
        return parameters

    @property
    def values(self) -> dict[str, str]:
        return {name: value for name, value in self.parameters.items() if value is not None}


_BY_METHOD: dict[str, type[OfflineDefinition]] = {
    "form": FormDefinition,
    "mapping": MappingDefinition,
    "sql": QueryDefinition,
}
