"""Output Replacement: how an output's fields go into the table that takes its place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy

from django.utils.translation import gettext

from etl.canvas.scopes import ANY_RUN
from etl.node.settings import Replacement
from scheduling.workflows.nodes import Registration, Tables
from workbench.catalog import reading
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid, UserError, findings_of
from workbench.engine.predicates import bind
from workbench.engine.types import Field, can_fit
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


def mapping(wanted: Replacement, fields: Sequence[Field]) -> dict[str, str]:
    """From each output field that is not ignored to the table's."""
    names = {field.name: wanted.fields.get(field.name, field.name) for field in fields}
    return {name: target for name, target in names.items() if target is not None}


def table_for(
    wanted: Replacement, output: Declaration, project: Project, tables: Tables
) -> tuple[Dataset, Registration | None]:
    """As it will be once the workflow is published, and what makes it so."""
    if tables.is_free(wanted.dataset):
        registration = _registration(wanted, output, project)
        return registration.dataset, registration
    try:
        table = tables.find(wanted.dataset)
    except UserError:
        message = gettext(
            "{dataset} is not a free code of this project, nor a dataset that you may see."
        ).format(dataset=wanted.dataset)
        raise Invalid([Finding(("dataset",), message)]) from None
    if table.derived:
        message = gettext(
            "{table} is the output of another job, which rewrites it. Choose or register a table."
        ).format(table=table)
        raise Invalid([Finding(("dataset",), message)])
    if wanted.new and not tables.is_written(table):
        message = gettext("{table} exists already. Choose another code, or update that dataset.").format(
            table=table
        )
        raise Invalid([Finding(("dataset",), message)])
    if wanted.key in (None, table.primary_key):
        return table, None
    if tables.is_shared(table):
        key = (
            gettext("the primary key {primary_key}").format(primary_key=", ".join(table.primary_key))
            if table.primary_key
            else gettext("no primary key")
        )
        raise Invalid(
            [
                Finding(
                    ("key",),
                    gettext("{table} has {key}, which its other writers rely on. Keep to that.").format(
                        table=table, key=key
                    ),
                )
            ]
        )
    table = copy(table)
    table.primary_key = wanted.key
    return table, Registration(table, {})


def _registration(wanted: Replacement, output: Declaration, project: Project) -> Registration:
    names, code = mapping(wanted, output.fields), split_reference(wanted.dataset, project)[1]
    table = Dataset(project=project, code=code, name=wanted.name or code, folder=wanted.folder)
    table.fields = tuple(
        Field(names[field.name], field.type) for field in output.fields if field.name in names
    )
    table.partition_by = [names[name] for name in output.partition_by if name in names]
    table.primary_key = wanted.key or []
    return Registration(table, {names[name]: note for name, note in output.notes.items() if name in names})


def misfits(wanted: Replacement, fields: Sequence[Field], table: Dataset) -> Iterator[Finding]:
    """Found from the structures alone. A run asks again, since a load can change them."""
    names, types = mapping(wanted, fields), {field.name: field.type for field in table.fields}
    fed = Counter(names.values())
    if not names:
        yield Finding(("fields",), gettext("Every field is ignored. Map at least one."))
    for name in (name for name, target in wanted.fields.items() if target is not None and name not in names):
        yield Finding(
            ("fields", name), gettext("The output has no field “{name}”, which is mapped.").format(name=name)
        )
    for field in (field for field in fields if field.name in names):
        place, target = ("fields", field.name), names[field.name]
        if not target.strip():
            yield Finding(
                place, gettext("Give “{name}” a name in {table}.").format(name=field.name, table=table)
            )
        elif target not in types:
            yield Finding(
                place,
                gettext("{table} has no field “{target}”. Map “{name}”, or ignore it.").format(
                    table=table, target=target, name=field.name
                ),
            )
        elif fed[target] > 1:
            yield Finding(
                place,
                gettext("{count} fields go to “{target}”. Keep one.").format(
                    count=fed[target], target=target
                ),
            )
        elif not can_fit(field.type, types[target]):
            yield Finding(
                place,
                gettext("“{name}” is {type}, but “{target}” of {table} is {wanted}.").format(
                    name=field.name, type=field.type, target=target, table=table, wanted=types[target]
                ),
            )
    for name in (name for name in types if name not in fed and name not in wanted.empty):
        message = gettext(
            "No field of the output goes to “{name}” of {table}. Map one, or list it as empty."
        ).format(name=name, table=table)
        yield Finding(("empty",), message)
    yield from _wrong_key(wanted, table, fed)
    yield from _wrong_cleaning(wanted, table)


def _wrong_key(wanted: Replacement, table: Dataset, fed: Counter[str]) -> Iterator[Finding]:
    if wanted.key not in (None, table.primary_key):
        yield Finding(
            ("key",),
            gettext("The primary key of {table} has been changed. Publish the workflow again.").format(
                table=table
            ),
        )
    for name, count in Counter(table.primary_key).items():
        if name not in fed:
            yield Finding(
                ("key",),
                gettext("The primary key of {table} has “{name}”, to which no field goes.").format(
                    table=table, name=name
                ),
            )
        elif count > 1:
            yield Finding(("key",), gettext("The primary key has “{name}” twice.").format(name=name))


def _wrong_cleaning(wanted: Replacement, table: Dataset) -> Iterator[Finding]:
    if wanted.clean and wanted.mode == "full":
        yield Finding(("clean",), gettext("A full update deletes every row, so it takes no cleaning rule."))
    elif wanted.clean:
        try:
            bind(wanted.clean, reading.structure(table), ANY_RUN)
        except UserError as error:
            yield from (finding.under("clean") for finding in findings_of(error))
