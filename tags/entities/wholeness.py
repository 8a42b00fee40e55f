"""Inputs that must be read in full, since a row that a grant hides looks like an entity with no value."""

from collections.abc import Iterable

from django.utils.translation import gettext

from scheduling.kinds import Sources, Use
from tags.entities.inputs import Inputs
from tags.entities.truth import holds
from workbench.catalog.limiting import ANY_DAY
from workbench.catalog.models import Dataset
from workbench.catalog.reading import structure
from workbench.engine.conditions import fields_tested
from workbench.engine.errors import Invalid
from workbench.engine.predicates import bind
from workbench.engine.values import Value
from workbench.projects import access
from workbench.projects.limits import Limits
from workbench.projects.models import Project


def require_whole(uses: Iterable[Use], inputs: Inputs) -> None:
    """Of those that have been opened."""
    for use in uses:
        if (snapshot := inputs.snapshots.get(use.reference)) and snapshot.limits.rows:
            raise _in_part(use)


def check_grants(uses: Iterable[Use], project: Project, sources: Sources) -> None:
    """At submission, what a run would refuse."""
    for use in uses:
        if (source := sources.get(use.reference)) and source.pk and source.project_id != project.pk:
            limits = access.limits_on(project.service_account, source)
            if limits and limits.rows:
                raise _in_part(use)


def shows_all_rows_of(id: Value, dataset: Dataset, limits: Limits) -> bool:
    """Whatever the dataset holds: the limits test only the ID, and this one passes. Errs towards no."""
    if (condition := limits.condition) is None:
        return True
    if fields_tested(condition) != {"id"}:
        return False
    fields = structure(dataset)
    return holds(bind(condition, fields, ANY_DAY), {fields.column("id"): id}) is True


def _in_part(use: Use) -> Invalid:
    said = gettext(
        "A grant lets only some rows of {reference} be read, so the IDs in its other rows would be "
        "misjudged. Request permission for all its rows."
    ).format(reference=use.reference)
    return Invalid([use.finding(said)])
