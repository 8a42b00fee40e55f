from pydantic import Field

from scheduling.definitions import JobDefinition
from workbench.engine.definitions import Name
from workbench.engine.macros import Functions, ProjectFunction

KIND = "function"
BODY_LENGTH = 10_000
MAX_PARAMETERS = 32


class FunctionDefinition(JobDefinition):
    parameters: list[Name] = Field(default=[], max_length=MAX_PARAMETERS)
    sql: str = Field(default="", max_length=BODY_LENGTH)
    """One expression."""

    @property
    def signature(self) -> str:
        return f"{self.code}({', '.join(self.parameters)})"

    @property
    def function(self) -> ProjectFunction:
        return ProjectFunction(tuple(self.parameters), self.sql, functions_of(self))


def functions_of(definition: JobDefinition) -> Functions:
    """Those that it pins, for `Macros`. One of its own project also goes by its full name."""
    return tuple(
        (name, pin.definition.function)
        for reference, pin in sorted(definition.pins.items())
        if pin.job.kind_name == KIND
        for name in dict.fromkeys([reference, str(pin.job)])
    )
