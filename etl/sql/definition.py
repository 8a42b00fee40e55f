from typing import Annotated, Any, Self

from django.utils.translation import gettext
from pydantic import AfterValidator, Field, model_validator

from etl.sql.assembly import Assembly, assemble
from scheduling.definitions import JobDefinition
from scheduling.parameters import Parameters
from workbench.engine.definitions import Code, Definition
from workbench.engine.errors import Finding, UserError
from workbench.engine.language.tokens import Span

DRAFT_LENGTH = 1_000_000
"""A script that is too long to submit can still be kept, and cut down."""


def _leave_the_catalog(parameters: dict[str, Any]) -> dict[str, Any]:
    if "catalog" in parameters:
        raise UserError(gettext("${catalog} stands for the project. Give the parameter another name."))
    return parameters


OwnParameters = Annotated[Parameters, AfterValidator(_leave_the_catalog)]
Version = Annotated[int, Field(ge=1, le=1_000_000)]


class ResourceDefinition(JobDefinition):
    sql: str = Field(default="", max_length=DRAFT_LENGTH)


class TemplateDefinition(JobDefinition):
    version: Version = 1
    parameters: OwnParameters = Field(default={})
    """With their defaults."""
    sql: str = Field(default="", max_length=DRAFT_LENGTH)


class FromTemplate(Definition):
    code: Code
    version: Version


class SqlDefinition(JobDefinition):
    template: FromTemplate | None = None
    parameters: OwnParameters = Field(default={})
    passes: OwnParameters = Field(default={})
    """Its cross-node parameters, with their defaults."""
    sql: str = Field(default="", max_length=DRAFT_LENGTH)

    @model_validator(mode="after")
    def _one_script(self) -> Self:
        if self.template and self.sql.strip():
            raise UserError(gettext("Give a template or a script of its own (sql), not both."))
        return self

    @property
    def pattern(self) -> TemplateDefinition | None:
        """The version of its template, if that is pinned."""
        pin = self.pins.get(self.template.code) if self.template else None
        return pin.definition if pin and pin.job.kind_name == "template" else None

    @property
    def written(self) -> str:
        """The script that the editor shows."""
        return self.pattern.sql if self.pattern else self.sql

    @property
    def assembly(self) -> Assembly:
        pins = sorted(self.pins.items())
        resources = ((code, pin.definition.sql) for code, pin in pins if pin.job.kind_name == "resource")
        return assemble(self.written, tuple(resources))

    @property
    def script(self) -> str:
        """What runs. Spans are places in this, until `finding` leads them back."""
        return self.assembly.text

    @property
    def values(self) -> dict[str, str]:
        layers = (self.pattern.parameters if self.pattern else {}, self.parameters)
        return {name: value for layer in layers for name, value in layer.items() if value is not None}

    @property
    def defaults(self) -> dict[str, str]:
        return {name: value or "" for name, value in self.passes.items()}

    def finding(self, message: str, span: Span) -> Finding:
        line, place = self.assembly.place_of(span)
        return Finding(("sql",), f"{line}: {message}", place)
