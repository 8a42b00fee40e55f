"""What every kind's definition has: its names, and its Operations Configuration."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Literal, Self

from django.utils.translation import gettext
from pydantic import BeforeValidator, Field

from scheduling.schedules import Schedule, TimeOfDay
from workbench.engine.definitions import Code, Definition, Description, Name, Reference
from workbench.engine.errors import UserError

if TYPE_CHECKING:
    from scheduling.models import Revision
    from workbench.projects.models import Project

OPERATIONS_KEYS = ("schedule", "depends", "running", "data", "alerts")
NAMED_CYCLES = ("current", "previous", "last_24_hours")
MAX_DAYS_BEFORE = 366


def _cycle(cycle: object) -> object:
    if cycle not in NAMED_CYCLES and not (type(cycle) is int and 1 <= cycle <= MAX_DAYS_BEFORE):
        raise UserError(
            gettext("A cycle is {named_cycles}, or a number of days before, up to {max_days_before}.").format(
                named_cycles=", ".join(NAMED_CYCLES), max_days_before=MAX_DAYS_BEFORE
            )
        )
    return cycle


Cycle = Annotated[Literal["current", "previous", "last_24_hours"] | int, BeforeValidator(_cycle)]


class Policy(StrEnum):
    """Which of the upstream's runs in the cycle must succeed."""

    ALL = "all"
    FIRST = "first"
    LAST = "last"
    NEAREST_EARLIER = "nearest_earlier"
    NEAREST_LATER = "nearest_later"


class Depends(Definition):
    """Adds a dependency, or changes the one that lineage gives."""

    job: Reference
    cycle: Cycle = "current"
    policy: Policy = Policy.ALL
    enabled: bool = True
    field: str | None = None
    """If `job` is a logical table, the field for whose source it waits. With none, the table's own source."""


class Running(Definition):
    retries: int = Field(default=0, ge=0, le=10)
    retry_seconds: int = Field(default=60, ge=1, le=3600)
    """The wait before the first retry. Each later one waits twice as long."""
    timeout: int | None = Field(default=None, ge=1)
    """In seconds, and never more than the site's limit."""
    concurrency: int = Field(default=1, ge=1, le=64)


class DataRules(Definition):
    wait_for_day: bool = True
    """A scheduled run waits if its source has no rows for the business date, but had on the seven before."""
    complete_window: bool = False
    repair: Literal["manual", "automatic"] = "manual"


class Alerts(Definition):
    failure: bool = True
    """Timeouts too."""
    late_minutes: int | None = Field(default=360, ge=1, le=7 * 24 * 60)
    """After its planned time."""
    deadline: TimeOfDay | None = None
    """The first such time of day after its planned time."""
    notify: list[str] = []
    """Usernames, beside the owner."""
    email: bool = True
    webhooks: list[Code] = []


class JobDefinition(Definition):
    kind: str
    code: Code
    name: Name = ""
    description: Description = ""
    owner: str | None = None
    """A username. Left out, the owner stays, or is whoever publishes first."""
    schedule: Schedule | None = None
    depends: list[Depends] = Field(default=[], max_length=200)
    running: Running = Running()
    data: DataRules = DataRules()
    alerts: Alerts = Alerts()
    _pins: dict[str, "Revision"] = {}
    _receives: dict[str, list[str]] = {}

    @property
    def title(self) -> str:
        return self.name or self.code

    @property
    def pins(self) -> dict[str, "Revision"]:
        """The revisions of the jobs that it uses, by code. They are stored beside it, not in it."""
        return self._pins

    @property
    def receives(self) -> dict[str, list[str]]:
        """Its cross-node parameters, each with the full names of the jobs that pass it. One is enough."""
        return self._receives

    def pinned_to(self, revisions: Iterable["Revision"], project: "Project | None" = None) -> Self:
        """Seen from `project`, another project's job goes by its full name."""
        pinned = self.model_copy()
        pinned._pins = {each.job.reference_from(project or each.job.project): each for each in revisions}
        return pinned

    def receiving(self, senders: dict[str, list[str]]) -> Self:
        bound = self.model_copy()
        bound._receives = senders
        return bound
