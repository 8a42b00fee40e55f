"""What evaluating a tag or an audience for a user begins with, whether or not it is published."""

from datetime import date
from typing import TypeVar

from scheduling import registry
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.runs import check_business_date
from tags.entities.dates import latest_date_of
from tags.entities.inputs import Reader
from workbench.catalog.reading import Batch, find_dataset, find_datasets
from workbench.engine.errors import Invalid, UserError
from workbench.engine.types import Type
from workbench.engine.values import Value, parse_value
from workbench.projects.models import Project, User

D = TypeVar("D", bound=JobDefinition)


def prepare(user: User, project: Project, definition: D, day: date | None) -> tuple[D, Reader]:
    """Checks it under its entity type's rules: those that it has pinned, or else those now published."""
    kind = registry.kind(definition.kind)
    if day:
        check_business_date(project, day)
    if not definition.pins:
        definition = Job(project=project, kind_name=kind.name).pin(definition)
    uses, findings = kind.inputs(definition), []
    sources = find_datasets(user, project, (use.reference for use in uses))
    for use in uses:
        try:
            sources[use.reference] = sources.get(use.reference) or find_dataset(user, project, use.reference)
        except UserError as error:
            findings.append(use.finding(str(error)))
    if findings := findings or kind.check(definition, project, sources):
        raise Invalid(findings)
    batch = Batch(user, list(sources.values()))
    day = day or latest_date_of(batch, project, sources.values())
    return definition, Reader(user, project, day, sources, batch)


def parse_id(text: str, type: Type) -> Value | None:
    """None unless it is an ID of that type, digit for digit: 007 is not 7."""
    try:
        id = parse_value(text, type)
    except UserError:
        return None
    return id if str(id) == text else None
