from scheduling.timetable import Schedule
from workbench.engine.definitions import Code, Definition, Description, Name


class JobDefinition(Definition):
    """What every kind's definition has."""

    kind: str
    code: Code
    name: Name = ""
    description: Description = ""
    owner: str | None = None
    """A username. Left out, the owner stays, or is whoever publishes first."""
    schedule: Schedule | None = None

    @property
    def title(self) -> str:
        return self.name or self.code
