from collections.abc import Iterable
from typing import Annotated, Literal

from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator, Field, field_serializer

from scheduling.definitions import JobDefinition
from workbench.engine.definitions import Code, Definition, Name, Reference
from workbench.engine.errors import UserError

KIND = "logical"
TYPES = {
    "fact": _("Logical Fact Table"),
    "dimension": _("Logical Dimension Table"),
    "aggregate": _("Logical Aggregate Table"),
}
MAX_ASSOCIATIONS = 30


def _mapped(fields: object) -> object:
    """A list keeps the names, and so does a mapping wherever it gives none."""
    if isinstance(fields, list):
        if not all(isinstance(name, str | int) for name in fields):
            raise UserError("List the names of the fields, or map each to its new name.")
        return dict.fromkeys(fields, "")
    if isinstance(fields, dict):
        return {field: "" if name in (None, field) else name for field, name in fields.items()}
    return fields


class SectionNames(Definition):
    """What a definition file says of a data section, under its code."""

    name: Name = ""
    subject_areas: dict[Code, Name] = {}


class Association(Definition):
    name: Code
    dimension: Reference
    keys: dict[str, str] = Field(min_length=1)
    """Fields of this table, each with the field of the dimension's key that it holds."""

    def prefixed(self, field: str) -> str:
        return f"{self.name}.{field}"


class LogicalDefinition(JobDefinition):
    kind: Literal["logical"]
    section: Code
    subject_area: Code
    type: Literal["fact", "dimension", "aggregate"]
    source: Reference
    fields: Annotated[dict[str, Name], BeforeValidator(_mapped)] = {}
    """The source's fields, each with its new name if it has one. With none, all of them."""
    key: list[str] = []
    associations: list[Association] = Field(default=[], max_length=MAX_ASSOCIATIONS)

    @field_serializer("fields")
    def _briefly(self, fields: dict[str, str]) -> object:
        return (
            {field: name or field for field, name in fields.items()} if any(fields.values()) else list(fields)
        )

    def shown(self, available: Iterable[str]) -> list[tuple[str, str]]:
        """Each name, with the field of the source that it shows."""
        return [(self.fields.get(field) or field, field) for field in self.fields or available]
