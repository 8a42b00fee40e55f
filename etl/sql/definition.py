from pydantic import Field, field_validator

from scheduling.definitions import JobDefinition
from scheduling.parameters import Parameters
from workbench.engine.errors import Finding, UserError
from workbench.engine.language.tokens import Span

DRAFT_LENGTH = 1_000_000
"""A script that is too long to submit can still be kept, and cut down."""


class SqlDefinition(JobDefinition):
    parameters: Parameters = Field(default={})
    sql: str = Field(default="", max_length=DRAFT_LENGTH)

    @field_validator("parameters")
    @classmethod
    def _leave_the_catalog(cls, parameters: Parameters) -> Parameters:
        if "catalog" in parameters:
            raise UserError("${catalog} stands for the project. Give the parameter another name.")
        return parameters

    @property
    def values(self) -> dict[str, str]:
        return {name: value for name, value in self.parameters.items() if value is not None}

    def line_at(self, span: Span) -> int:
        return self.sql.count("\n", 0, span[0]) + 1

    def finding(self, message: str, span: Span) -> Finding:
        return Finding(("sql",), f"Line {self.line_at(span)}: {message}", span)
