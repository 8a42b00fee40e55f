"""Whether a logical table fits its source and its dimensions."""

from collections.abc import Iterator, Mapping

from django.utils.translation import gettext

from scheduling.kinds import Sources
from scheduling.logical.definition import Association, LogicalDefinition
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError
from workbench.engine.types import FLOAT, Type
from workbench.projects.models import Project


def check(definition: LogicalDefinition, project: Project, sources: Sources) -> list[Finding]:
    source = sources[definition.source]
    if source.view_of_id:
        return [
            Finding(
                ("source",),
                gettext("{source} stores no rows of its own. Choose the table that it shows.").format(
                    source=source
                ),
            )
        ]
    itself = [
        name for name, each in sources.items() if (each.project, each.code) == (project, definition.code)
    ]
    if itself:
        return [Finding(("source",), gettext("A logical table cannot be its own source or dimension."))]
    if findings := list(_fields(definition, source)):
        return findings
    structure = reading.structure(source)
    types = {name: structure.column(field).type for name, field in definition.shown(structure.names)}
    findings += _key(definition, types)
    if definition.type == "dimension" and definition.associations:
        return [
            *findings,
            Finding(("associations",), gettext("Only fact and aggregate tables have associations.")),
        ]
    for at, each in enumerate(definition.associations):
        causes = [*_name(each, definition.associations[:at], types)]
        causes += _keys(each, sources[each.dimension], types)
        findings += (Finding(("associations", at), cause) for cause in causes)
    return findings


def _fields(definition: LogicalDefinition, source: Dataset) -> Iterator[Finding]:
    structure, taken = reading.structure(source), set()
    for name, field in definition.shown(structure.names):
        try:
            structure.column(field)
            if name.casefold() in taken:
                raise UserError(
                    gettext("Another field is already named “{name}”. Choose another name.").format(name=name)
                )
        except UserError as error:
            yield Finding(("fields", field), str(error))
        taken.add(name.casefold())


def _key(definition: LogicalDefinition, types: Mapping[str, Type]) -> Iterator[Finding]:
    if definition.type == "dimension" and not definition.key:
        yield Finding(
            ("key",), gettext("A dimension needs a key. Choose the fields by which a row is found.")
        )
    for at, name in enumerate(definition.key):
        if name not in types:
            yield Finding(
                ("key",),
                gettext("“{name}” is not a field of this table. Use its name here.").format(name=name),
            )
        elif name in definition.key[:at]:
            yield Finding(("key",), gettext("“{name}” is named twice.").format(name=name))
        elif types[name] == FLOAT:
            yield Finding(
                ("key",),
                gettext("“{name}” is {float}, which is not exact. Choose another key.").format(
                    name=name, float=FLOAT
                ),
            )


def _name(association: Association, earlier: list[Association], types: Mapping[str, Type]) -> Iterator[str]:
    if any(other.name == association.name for other in earlier):
        yield gettext("Another association is already named “{name}”. Choose another name.").format(
            name=association.name
        )
    for name in types:
        if name.casefold().startswith(association.prefixed("")):
            yield gettext(
                "The field “{name}” would pass for one of this association's. Rename either."
            ).format(name=name)


def _keys(association: Association, dimension: Dataset, types: Mapping[str, Type]) -> Iterator[str]:
    if dimension.logical_type != "dimension":
        yield gettext("{dimension} is not a logical dimension table.").format(dimension=dimension)
        return
    if sorted(association.keys.values()) != sorted(key := dimension.placement.key):
        yield gettext(
            "The key of {dimension} is {key}. Match each to a different field of this table."
        ).format(dimension=dimension, key=", ".join(key))
        return
    theirs = {field.name: field.type for field in dimension.fields}
    for own, other in association.keys.items():
        if own not in types:
            yield gettext(
                "“{own}” is not among the fields of this table. Take it, or choose another."
            ).format(own=own)
        elif types[own].kind is not theirs[other].kind:
            yield gettext(
                "“{own}” is {own_type} and “{other}” of {dimension} is {other_type}: no match."
            ).format(own=own, own_type=types[own], other=other, dimension=dimension, other_type=theirs[other])
