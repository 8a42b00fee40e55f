"""Where a canvas's Input Datasets come from: their structure alone, or their rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from functools import cache

from django.utils.translation import gettext

from etl.canvas.definition import Node
from etl.operators.base import Scope, Table
from workbench.catalog import datasets, reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.lineage import Named
from workbench.engine.macros import Functions, Macros

# Whether a macro fits its place does not depend on the date.
ANY_RUN = Macros(date(2000, 1, 1), parameters=None)


def structure_scope(find: Callable[[str], Dataset], functions: Functions) -> Scope:
    @cache
    def open_dataset(reference: str) -> Table:
        dataset = find(reference)
        return Table(reading.structure(dataset), datasets.notes_of(dataset))

    return Scope(replace(ANY_RUN, functions=functions), open_dataset)


def scanned(nodes: Iterable[Node], scope: Scope) -> Named:
    """What the inputs read. A scope opens each dataset once, so these are what their plans are built on."""
    references = {node.settings["dataset"] for node in nodes if node.op == "input"}
    return [(reference, scope.open_dataset(reference).relation) for reference in references]


def data_scope(read: Callable[[str], reading.Snapshot], macros: Macros) -> Scope:
    @cache
    def open_dataset(reference: str) -> Table:
        snapshot = read(reference)
        if missing := [
            field.name for field in snapshot.dataset.fields if field.name not in snapshot.relation.names
        ]:
            raise UserError(
                gettext("{dataset} was written before it had “{missing}”. Run its job first.").format(
                    dataset=snapshot.dataset, missing=missing[0]
                )
            )
        return Table(snapshot.relation, datasets.notes_of(snapshot.dataset))

    return Scope(macros, open_dataset)
