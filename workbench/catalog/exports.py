from collections.abc import Callable
from typing import BinaryIO

from django.conf import settings

from workbench.catalog import datasets
from workbench.catalog.reading import Snapshot
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import stream
from workbench.engine.exporting import export, xlsx
from workbench.engine.exporting.naming import with_names
from workbench.projects import audit
from workbench.projects.models import User
from workbench.ui.budgets import work_budget


def check_fit(snapshot: Snapshot, format: str) -> None:
    """Reads no row. A result that is only held back may be taken away, to be looked over."""
    if snapshot.version.withdrawn:
        raise UserError(snapshot.version.refusal)
    if format == "xlsx":
        xlsx.check_fit(snapshot.version.rows, len(snapshot.relation.fields))


def write_export(
    user: User,
    snapshot: Snapshot,
    format: str,
    out: BinaryIO,
    raw: bool = False,
    *,
    names: bool = False,
    bom: bool = False,
    budget: Budget | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> None:
    """With `names`, a field that has a lookup table is written as its names."""
    check_fit(snapshot, format)
    relation, dataset = snapshot.relation, snapshot.dataset
    spent = budget or work_budget(settings.PREVIEW_BYTES)

    def written(rows: int) -> None:
        spent.check()
        progress(rows / max(snapshot.version.rows, 1))

    labels = [heading.labels if names else {} for heading in datasets.headings(dataset, relation.fields)]
    fields, tables = with_names(relation.fields, stream(relation.plan, Engine.DUCKDB, spent), labels)
    export(format, fields, tables, out, raw, bom=bom, written=written)
    audit.record(user, dataset.project, f"Exported {dataset} as {format}")
