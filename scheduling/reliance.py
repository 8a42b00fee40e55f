"""A field that a published job uses is neither removed nor given another type under it."""

from collections.abc import Mapping
from copy import copy

from django.utils.translation import gettext

from scheduling.kinds import Sources
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.engine.types import Field, Kind, Type

Structures = Mapping[Dataset, tuple[Field, ...]]


def upset(reader: Job, sources: Sources, before: Structures) -> str:
    """What it relied on in the structures `before`, and no longer has; or nothing."""
    changes = {name: _changes(before[table], table) for name, table in sources.items() if table in before}
    if not any(changes.values()):
        return ""
    old = {name: _as_it_was(table, before) for name, table in sources.items()}
    if reader.kind.check(reader.shown.definition, reader.project, old):
        return ""  # It did not fit them, so this change may be what mends it.
    stated = reader.kind.fields_read(reader.shown.definition, reader.project, old)
    for reference, changed in changes.items():
        table = sources[reference]
        flows = reader.derivations.filter(source=table).values_list("columns", flat=True)
        used = stated.get(reference, {source for pairs in flows for source, _ in pairs})
        for name in (name for name in changed if name in used):
            return gettext("It uses “{name}” of {table}, which would {changed}.").format(
                name=name, table=table, changed=changed[name]
            )
    return ""


def _as_it_was(table: Dataset, before: Structures) -> Dataset:
    old = copy(table)
    old.fields = before.get(table, table.fields)
    return old


def _changes(before: tuple[Field, ...], table: Dataset) -> dict[str, str]:
    now = {field.name: field.type for field in table.fields}
    return {
        old.name: gettext("change from {old} to {new}").format(old=old.type, new=now[old.name])
        if old.name in now
        else gettext("be removed")
        for old in before
        if old.name not in now or not _stands_in(now[old.name], old.type)
    }


def _stands_in(new: Type, old: Type) -> bool:
    """A decimal may gain digits."""
    if new.kind is old.kind is Kind.DECIMAL:
        return new.scale >= old.scale and new.precision - new.scale >= old.precision - old.scale
    return new == old
