"""A workflow as one person may see it, whether or not it is saved."""

from datetime import date, datetime
from functools import cached_property

from django.utils.translation import gettext

from scheduling.calendars.finding import find_calendar
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.timetable import Timetable
from scheduling.workflows import rights
from scheduling.workflows.definition import WorkflowDefinition
from scheduling.workflows.examining import examine
from scheduling.workflows.nodes import Examination
from workbench.catalog.models import Dataset
from workbench.catalog.reading import find_dataset
from workbench.engine.errors import Finding
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


def first_time(job: Job, definition: JobDefinition, day: date) -> datetime | None:
    schedule = definition.schedule
    times = Timetable(schedule, job.project.zone, find_calendar).times(day) if schedule else []
    return times[0] if times else None


class Sight:
    def __init__(self, user: User, workflow: Job, definition: WorkflowDefinition) -> None:
        """A definition that pins nothing yet takes what is published now."""
        self.user, self.workflow = user, workflow
        definition = definition if definition.pins else workflow.pin(definition)
        pins = definition.pins.values()
        visible = access.restrict(Job.objects.filter(pk__in=[pin.job_id for pin in pins]), user, Action.VIEW)
        self.definition = definition.pinned_to(pin for pin in pins if pin.job in visible)

    def find(self, reference: str) -> Dataset:
        return find_dataset(self.user, self.workflow.project, reference)

    def _has_draft(self, job: Job) -> bool:
        return hasattr(job, "draft") and access.can(self.user, Action.WRITE, job)

    @cached_property
    def examined(self) -> dict[str, Examination]:
        examined = examine(self.definition, self.workflow.project, self.find, self._has_draft)
        for step in self.definition.steps():
            if step.pinned and rights.sees_too_little(self.user, step.job):
                examined[step.id] = Examination(
                    [Finding((), gettext("It reads a dataset that you may not see."))]
                )
        return examined
