"""What a publication changes for others."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext

from scheduling import publishing
from scheduling.kinds import Receipt
from scheduling.outputs import Breakage
from workbench.catalog.models import Dataset
from workbench.projects.models import User


class Addition(str):
    """A change that takes nothing away."""


@dataclass(frozen=True)
class Impact:
    changes: dict[str, list[str]]
    """By the name of each output that existed already."""
    breakages: list[Breakage]
    notes: list[str]
    warnings: list[str]

    @property
    def needs_consent(self) -> bool:
        """Whether it does more than the user would take for granted."""
        takes_away = any(not isinstance(line, Addition) for lines in self.changes.values() for line in lines)
        surprises = any(not isinstance(note, Receipt) for note in self.notes)
        return takes_away or surprises or bool(self.breakages or self.warnings)


def impact_of(user: User, publication: publishing.Publication) -> Impact:
    breakages = list(publishing.breakages(user, publication))
    changes = {old.name: list(_changes(old, Dataset.objects.get(pk=old.pk))) for old in publication.before}
    changed = {name: lines for name, lines in changes.items() if lines}
    return Impact(changed, breakages, publication.notes, publication.warnings)


def _changes(old: Dataset, new: Dataset) -> Iterator[str]:
    if new.retired:
        yield gettext("It is no longer written. Its rows stay under Data.")
        return
    before, after = dict(old.schema), dict(new.schema)
    yield from (
        gettext("Removed: {name} ({type})").format(name=name, type=type)
        for name, type in before.items()
        if name not in after
    )
    yield from (
        Addition(gettext("Added: {name} ({type})").format(name=name, type=type))
        for name, type in after.items()
        if name not in before
    )
    for name in before:
        if after.get(name, before[name]) != before[name]:
            yield gettext("Changed: {name}, from {old} to {new}").format(
                name=name, old=before[name], new=after[name]
            )
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield gettext("The fields are in another order.")
