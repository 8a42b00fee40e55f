"""What publishing a definition would change, found by publishing it and taking that back."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction

from scheduling import publishing
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.outputs import Breakage
from workbench.catalog.models import Dataset
from workbench.projects.models import User


@dataclass(frozen=True)
class Impact:
    changes: dict[str, list[str]]
    """By the name of each output that exists already."""
    breakages: list[Breakage]
    notes: list[str]

    def __bool__(self) -> bool:
        return bool(self.changes or self.breakages or self.notes)


@transaction.atomic
def impact_of(user: User, job: Job, definition: JobDefinition, stamp: int) -> Impact:
    """Raises what publishing would, except that it lists the jobs that would break."""
    before = list(job.own_outputs())
    publication = publishing.publish_alone(user, job.project, definition, stamp)
    breakages = list(publishing.breakages(user, publication))
    changes = {old.name: list(_changes(old, Dataset.objects.get(pk=old.pk))) for old in before}
    transaction.set_rollback(True)
    return Impact({name: lines for name, lines in changes.items() if lines}, breakages, publication.notes)


def _changes(old: Dataset, new: Dataset) -> Iterator[str]:
    if new.retired:
        yield "It is no longer written. Its rows stay under Data."
        return
    before, after = dict(old.schema), dict(new.schema)
    yield from (f"Removed: {name} ({type})" for name, type in before.items() if name not in after)
    yield from (f"Added: {name} ({type})" for name, type in after.items() if name not in before)
    for name in before:
        if after.get(name, before[name]) != before[name]:
            yield f"Changed: {name}, from {before[name]} to {after[name]}"
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield "The fields are in another order."
