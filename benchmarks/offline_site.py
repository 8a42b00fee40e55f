"""An installation with a table of events and an offline dataset over it. Django must be set up first."""

import json
import sys
from collections.abc import Iterable, Sequence
from datetime import date

import pyarrow as pa

from benchmarks.events import LAST_DAY, Events
from benchmarks.offline_rivals import FUNCTIONS, WINDOWS
from scheduling import backfills, definition_files, runs
from scheduling.foreground import work_through
from scheduling.models import Backfill, Job, Run
from workbench.catalog import datasets, reading, writing
from workbench.catalog.models import Dataset
from workbench.projects.accounts import site_administrator
from workbench.projects.services import create_project
from workbench.ui.budgets import work_budget


def create(code: str, events: Events) -> None:
    project = create_project(user := site_administrator(), code)
    datasets.register(project, user, "events", "Events", "", events.fields, {}, ["day"], [], "Registered")
    definition = {
        "kind": "dataset",
        "code": "activity",
        "method": "form",
        "source": "events",
        "date": {"field": "day"},
        "entity": {"type": "user", "field": "entity"},
        "metrics": [
            {"name": f"{function}_{days}", "function": function, "field": "amount", "window": days}
            for days in WINDOWS
            for function in FUNCTIONS
        ],
    }
    definition_files.apply(user, json.dumps({"project": code, "objects": [definition]}).encode())


def write(code: str, days: Iterable[pa.Table], append: bool = False) -> list[str]:
    """The table's files."""
    table = Dataset.objects.get(project__code=code, code="events")
    kept = reading.data_files(table.versions.latest("number")) if append else []
    with writing.staging(work_budget()) as stage:
        files = kept + stage.write(table.fields, days, ["day"])
        writing.commit(table.owner, table, writing.Content(table.fields, files, ["day"]), "Generated")
    return [file.path for file in files]


def run(code: str, dates: Sequence[date] = (LAST_DAY,)) -> list[str]:
    """As `tagloom run` does for one date, and `tagloom backfill` for several. The results' files."""
    job = Job.objects.get(project__code=code, code="activity")
    if len(dates) > 1:
        steps = backfills.plan(job.owner, job, dates[0], dates[-1], downstream=False)
        made = backfills.start(job.owner, steps, Backfill.Purpose.BACKFILL, foreground=True).runs.all()
    else:
        order = runs.RunOrder(dates[0])
        made = Run.objects.filter(pk=runs.create_run(job.owner, job, order, foreground=True).pk)
    work_through(made)
    for failed in made.exclude(state=Run.State.SUCCEEDED):
        sys.exit(f"{failed}: {failed.error}")
    versions = (each.written.get() for each in made.order_by("business_date"))
    return [file.path for version in versions for file in reading.data_files(version)]
