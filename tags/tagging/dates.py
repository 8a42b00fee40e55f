"""The business date that someone who looks at a tag, or computes it, most likely wants."""

from contextlib import suppress
from datetime import date

from tags.entities.dates import latest_date_of, latest_with_rows
from tags.offline.previews import day_with_data
from tags.tagging.definition import ListTag, PreferenceTag, TagDefinition
from tags.tagging.lists import datasets_of
from tags.tagging.references import inputs_of
from workbench.catalog import reading
from workbench.engine.errors import UserError
from workbench.projects.models import Project, User


def latest_with_data(user: User, project: Project, definition: TagDefinition) -> date | None:
    """None if what it reads has no result, or cannot be found."""
    if isinstance(definition, PreferenceTag) and definition.date:
        return day_with_data(user, project, definition.source, definition.date)
    with suppress(UserError):
        named = {reading.find_dataset(user, project, use.reference) for use in inputs_of(definition)}
        if any(each.per_date for each in named):
            return latest_date_of(reading.Batch(user, list(named)), project, named)
    if isinstance(definition, PreferenceTag | ListTag):
        # A table has no date of its own, and a result for a later date could not be read beside the others.
        with suppress(UserError):
            return latest_with_rows(user, datasets_of(project, definition.entity.type))
    return None
