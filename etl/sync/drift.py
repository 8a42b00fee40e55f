"""How an outside table has changed since its columns were picked."""

from collections.abc import Iterator

from django.utils.translation import gettext

from etl.connections.tables import Table
from etl.sync.definition import Extract, SyncDefinition
from scheduling.lineage import name_for, readers_of
from scheduling.models import Job
from scheduling.outputs import published_sources
from workbench.engine.errors import UserError
from workbench.engine.types import Type


def new_columns(definition: SyncDefinition, table: Table) -> list[str]:
    return [name for name in table.columns if name not in (*definition.columns, *definition.left_out)]


def changes(extract: Extract, table: Table) -> Iterator[tuple[str, str]]:
    """Each picked column that cannot be taken as it was, and why."""
    for name, type in extract.columns.items():
        if (column := table.columns.get(name)) is None:
            yield (
                name,
                gettext("The column “{name}” is not in {table} any more.").format(
                    name=name, table=extract.table
                ),
            )
        elif str(column.type) != type:
            there = "" if column.native == str(column.type) else f" ({column.native})"
            yield (
                name,
                gettext("The column “{name}” was {type}, and is now {column_type}{there}.").format(
                    name=name, type=type, column_type=column.type, there=there
                ),
            )
        elif (taken := Type.parse(extract.take_as.get(name, type))) not in (
            column.type,
            *column.alternatives,
        ):
            offered = ", ".join(map(str, (column.type, *column.alternatives)))
            yield (
                name,
                gettext("The column “{name}” cannot be taken as {taken}, but as {offered}.").format(
                    name=name, taken=taken, offered=offered
                ),
            )


def refuse_changes(extract: Extract, table: Table, job: Job | None) -> None:
    lines = []
    for name, change in changes(extract, table):
        users = ", ".join(_users_of(job, name)) if job else ""
        lines.append(
            f"{change} {f'It is used by {users}.' if users else 'No job uses it.'}" if job else change
        )
    if lines:
        raise UserError(" ".join([*lines, gettext("Edit the sync to pick its columns again.")]))


def _users_of(job: Job, column: str) -> Iterator[str]:
    output = job.own_outputs().get()
    for reader in readers_of([output]):
        sources = published_sources(reader) or {}
        read = reader.kind.fields_read(reader.shown.definition, reader.project, sources) if sources else {}
        if any(column in read.get(name, [column]) for name, table in sources.items() if table == output):
            yield name_for(job.owner, reader)
