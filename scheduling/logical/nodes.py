"""Logical Table Nodes. A job that depends on one waits for whatever writes a field's source."""

from django.utils.translation import gettext

from scheduling.lineage import writers_of
from scheduling.logical.definition import LogicalDefinition
from scheduling.logical.joining import Star
from scheduling.models import Job
from workbench.catalog import discovery
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects.codes import split_reference
from workbench.projects.models import User


def field_sources(user: User | None, table: Job) -> dict[str, Dataset]:
    """Its own fields, and then those of the dimensions that the user may know."""
    definition: LogicalDefinition = table.shown.definition
    known = discovery.known(user).filter(links__job=table, links__writes=False) if user else table.inputs()
    read = {(each.project.code, each.code): each for each in known}
    found = {field.name: own for own in table.own_outputs() for field in own.fields}
    for each in Star.of(definition, table.code, True).associations:
        if dimension := read.get(split_reference(each.dimension, table.project)):
            found |= {each.prefixed(field.name): dimension for field in dimension.fields}
    return found


def writers_behind(user: User | None, table: Job, field: str | None) -> list[Job]:
    """Without a user it has passed the checks before, and for a field that is gone all sources count."""
    if field is None:
        return list(writers_of(table.own_outputs()))
    sources = field_sources(user, table)
    if user and field not in sources:
        raise UserError(
            gettext("{table} has no field “{field}”. Choose another dependency field.").format(
                table=table, field=field
            )
        )
    return list(writers_of([sources[field]] if field in sources else set(sources.values())))
