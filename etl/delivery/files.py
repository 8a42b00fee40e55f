"""A dated file in an approved folder. It appears whole, or not at all."""

import os
import uuid
from contextlib import closing
from datetime import date

from etl.delivery.claims import give_way, require_live
from etl.folders.approval import path_in
from etl.folders.models import ApprovedFolder
from scheduling.context import RunContext
from scheduling.models import Job, Run
from workbench.engine.disk import disk_errors
from workbench.engine.execution import stream
from workbench.engine.exporting import export
from workbench.engine.relation import Relation


def file_name(job: Job, day: date, format: str) -> str:
    return f"{job.project.home.code}.{job.code}_{day}.{format}"


def deliver(
    context: RunContext, relation: Relation, version: int, folder: ApprovedFolder, name: str, format: str
) -> None:
    root = path_in(folder)
    partial = root / f".{uuid.uuid4().hex}.part"
    with disk_errors(f"{name} could not be written to the folder {folder}"):
        try:
            rows = stream(relation.plan, context.engine, context.stage.budget)
            with partial.open("xb") as out, closing(rows):
                export(format, relation.fields, rows, out, bom=True)
                out.flush()
                os.fsync(out.fileno())
            require_live(context)
            if _is_overtaken(context.run, version):
                give_way(context, name)
            else:
                partial.replace(root / name)
        finally:
            partial.unlink(missing_ok=True)


def _is_overtaken(run: Run, version: int) -> bool:
    done = run.job.runs.filter(state=Run.State.SUCCEEDED, finished_at__gte=run.started_at)
    return done.filter(business_date=run.business_date, inputs__version__gt=version).exists()
