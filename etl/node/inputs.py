"""Gives a canvas's Input Datasets the rows that a node has chosen for them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.utils.translation import gettext

from etl.node.settings import InputChange
from etl.operators.base import Table
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid, placed
from workbench.engine.macros import Macros
from workbench.engine.predicates import bind
from workbench.engine.types import Field


def changed(table: Table, change: InputChange, expected: Sequence[Field] | None, macros: Macros) -> Table:
    """`expected` are the fields of the input that it replaces. Those that it lacks are left out."""
    relation = table.relation
    if change.filter:
        with placed("filter"):
            relation = relation.where(bind(change.filter, relation, macros))
    if expected is None:
        return replace(table, relation=relation)
    for name, source in change.fields.items():
        with placed("fields", name):
            _ = source is None or relation.column(source)
    wanted = {field.name: change.fields.get(field.name, field.name) for field in expected}
    sources = {name: source for name, source in wanted.items() if source and source in relation.names}
    if not sources:
        raise Invalid(
            [Finding(("fields",), gettext("It has none of the fields of the ETL's own input. Map them."))]
        )
    notes = {name: table.notes[source] for name, source in sources.items() if source in table.notes}
    return Table(relation.select(sources), notes)


def mismatches(change: InputChange, original: Dataset, replacement: Dataset) -> Iterator[Finding]:
    types = {field.name: field.type for field in replacement.fields}
    for field in original.fields:
        place, source = ("fields", field.name), change.fields.get(field.name, field.name)
        if source is None or (source not in types and field.name in change.fields):
            continue
        if source not in types:
            yield Finding(
                place,
                gettext("{replacement} has no field “{source}”. Map another to it, or leave it out.").format(
                    replacement=replacement, source=source
                ),
            )
        elif not _alike(Field(source, types[source]), field):
            yield Finding(
                place,
                gettext("“{source}” is {given} in {replacement}, but the ETL expects {wanted}.").format(
                    source=source, given=types[source], replacement=replacement, wanted=field.type
                ),
            )
    for name, source in change.fields.items():
        if source and name not in {field.name for field in original.fields}:
            yield Finding(
                ("fields", name),
                gettext("{original}, the ETL's own input, has no field “{name}”.").format(
                    original=original, name=name
                ),
            )


def _alike(one: Field, other: Field) -> bool:
    """Whatever else a difference breaks, the ETL's own nodes report."""
    a, b = one.type, other.type
    return a.kind is b.kind or (a.is_number and b.is_number) or (a.is_temporal and b.is_temporal)
