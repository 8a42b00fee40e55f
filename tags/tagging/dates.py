"""The business date that someone who looks at a tag, or computes it, most likely wants."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from tags.entities.inputs import latest_date_of
from tags.offline.previews import day_with_data
from tags.tagging.definition import ListTag, PreferenceTag, TagDefinition
from tags.tagging.lists import datasets_of
from tags.tagging.references import inputs_of
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects.models import Project, User


def latest_with_data(user: User, project: Project, definition: TagDefinition) -> date | None:
    """None if what it reads has no result, or cannot be found."""
    if isinstance(definition, PreferenceTag) and definition.date:
        return day_with_data(user, project, definition.source, definition.date)
    with suppress(UserError):
        named = {reading.find_dataset(user, project, use.reference) for use in inputs_of(definition)}
        if any(each.per_date for each in named):
            return min(latest_date_of(user, project, named), _with_rows(user, named) or date.max)
    if isinstance(definition, PreferenceTag | ListTag):
        # A table has no date of its own, and a result for a later date could not be read beside the others.
        with suppress(UserError):
            return _with_rows(user, datasets_of(project, definition.entity.type))
    return None


def _with_rows(user: User, named: Iterable[Dataset]) -> date | None:
    days = (reading.latest_date_with_rows(user, each) for each in named if each.per_date)
    return max(filter(None, days), default=None)
