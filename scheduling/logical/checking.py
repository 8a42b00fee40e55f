"""Whether a logical table fits its source and its dimensions."""

from collections.abc import Iterator, Mapping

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
        return [Finding(("source",), f"{source} stores no rows of its own. Choose the table that it shows.")]
    itself = [
        name for name, each in sources.items() if (each.project, each.code) == (project, definition.code)
    ]
    if itself:
        return [Finding(("source",), "A logical table cannot be its own source or dimension.")]
    if findings := list(_fields(definition, source)):
        return findings
    structure = reading.structure(source)
    types = {name: structure.column(field).type for name, field in definition.shown(structure.names)}
    findings += _key(definition, types)
    if definition.type == "dimension" and definition.associations:
        return [*findings, Finding(("associations",), "Only fact and aggregate tables have associations.")]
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
                raise UserError(f"Another field is already named “{name}”. Choose another name.")
        except UserError as error:
            yield Finding(("fields", field), str(error))
        taken.add(name.casefold())


def _key(definition: LogicalDefinition, types: Mapping[str, Type]) -> Iterator[Finding]:
    if definition.type == "dimension" and not definition.key:
        yield Finding(("key",), "A dimension needs a key. Choose the fields by which a row is found.")
    for at, name in enumerate(definition.key):
        if name not in types:
            yield Finding(("key",), f"“{name}” is not a field of this table. Use its name here.")
        elif name in definition.key[:at]:
            yield Finding(("key",), f"“{name}” is named twice.")
        elif types[name] == FLOAT:
            yield Finding(("key",), f"“{name}” is {FLOAT}, which is not exact. Choose another key.")


def _name(association: Association, earlier: list[Association], types: Mapping[str, Type]) -> Iterator[str]:
    if any(other.name == association.name for other in earlier):
        yield f"Another association is already named “{association.name}”. Choose another name."
    for name in types:
        if name.casefold().startswith(association.prefixed("")):
            yield f"The field “{name}” would pass for one of this association's. Rename either."


def _keys(association: Association, dimension: Dataset, types: Mapping[str, Type]) -> Iterator[str]:
    if dimension.logical_type != "dimension":
        yield f"{dimension} is not a logical dimension table."
        return
    if sorted(association.keys.values()) != sorted(key := dimension.placement.key):
        yield f"The key of {dimension} is {', '.join(key)}. Match each to a different field of this table."
        return
    theirs = {field.name: field.type for field in dimension.fields}
    for own, other in association.keys.items():
        if own not in types:
            yield f"“{own}” is not among the fields of this table. Take it, or choose another."
        elif types[own].kind is not theirs[other].kind:
            yield f"“{own}” is {types[own]} and “{other}” of {dimension} is {theirs[other]}: no match."
