from typing import BinaryIO

from django.conf import settings

from workbench.catalog.reading import Snapshot
from workbench.engine.engines import Engine
from workbench.engine.execution import stream
from workbench.engine.exporting import export
from workbench.projects import audit
from workbench.projects.models import User
from workbench.ui.budgets import work_budget


def write_export(user: User, snapshot: Snapshot, format: str, out: BinaryIO, raw: bool = False) -> None:
    relation, dataset = snapshot.relation, snapshot.dataset
    export(
        format,
        relation.fields,
        stream(relation.plan, Engine.DUCKDB, work_budget(settings.PREVIEW_BYTES)),
        out,
        raw,
    )
    audit.record(user, dataset.project, f"Exported {dataset} as {format}")
