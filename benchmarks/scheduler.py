"""Fills an empty installation with nightly jobs and their past runs, and times it."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from statistics import median

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.scaling import MANAGE
from scheduling import backfills, publishing, registry
from scheduling.jobs import NEW
from scheduling.models import Backfill, Dependency, Job, Revision, Run
from scheduling.tasks import tick
from workbench.catalog.loading import Load
from workbench.catalog.orders import LoadOrder
from workbench.projects.models import Project, User
from workbench.projects.services import create_project
from workbench.ui.budgets import work_budget

DAY = timedelta(days=1)
PAST_DATES = 100
CHAIN = 5
FAILS_ONE_IN = 97
REPEATS = 5
PATIENCE_SECONDS = 120
PAGES = {
    "Operations page": ("runs", {}),
    "Grid of failed jobs": ("runs", {"state": "failed"}),
    "Graph": ("run_graph", {}),
    "Timeline": ("run_timeline", {}),
    "Run list": ("run_list", {}),
    "Simulated day": ("simulation", {}),
    "Project home": ("project", {}),
}


def measure(jobs: int) -> None:
    """Prints seconds by name, as JSON."""
    user = User.objects.create_user("analyst")
    project = create_project(user, "bench")
    # Half a day away, so that nothing comes due by itself.
    next_run = timezone.now().replace(second=0, microsecond=0) + DAY / 2
    upstream = _publish_pair(user, project, next_run)
    _add_history(_copy(upstream, jobs - 2), next_run)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    figures = {
        name: _typical(partial(_open, client, reverse(view, args=[project.code], query=query)))
        for name, (view, query) in PAGES.items()
    }
    figures["Idle tick"] = _typical(tick)
    figures["Dependent's start"] = _handover(user, upstream)
    ticks = _ticks_with_all_due()
    figures |= {"Slowest tick, all jobs due": max(ticks), "All ticks until each has its run": sum(ticks)}
    print(json.dumps(figures))


def _publish_pair(user: User, project: Project, next_run: datetime) -> Job:
    """Two canvases that can really run. The second reads the first, which is returned."""
    (path := settings.SCRATCH_ROOT / "source.csv").write_text("id\n1\n2\n")
    Load(user, project.code, path, path.name, LoadOrder(code="source", mode="new"), work_budget()).run()
    for source, code in (("source", "first"), ("first_rows", "second")):
        nodes = [
            {"id": "read", "op": "input", "dataset": source},
            {"id": "write", "op": "output", "dataset": f"{code}_rows", "from": ["read"]},
        ]
        data = {"kind": "etl", "code": code, "nodes": nodes, "schedule": {"at": f"{next_run:%H:%M}"}}
        publishing.publish(user, project, registry.kind("etl").definition.parse(data), NEW)
    return project.jobs.get(code="first")


@transaction.atomic
def _copy(model: Job, count: int) -> list[Job]:
    """In chains, in which each depends on the one before."""
    names = ("project", "owner", "kind_name", "scheduled_until", "next_run_at", "planned_zone")
    shared = {name: getattr(model, name) for name in names}
    jobs = Job.objects.bulk_create(Job(code=f"job_{n}", name=f"Job {n:04}", **shared) for n in range(count))
    revisions = Revision.objects.bulk_create(
        Revision(job=job, number=1, author=model.owner, data=model.shown.data | {"code": job.code})
        for job in jobs
    )
    for job, revision in zip(jobs, revisions, strict=True):
        job.published = revision
    Job.objects.bulk_update(jobs, ["published"])
    Dependency.objects.bulk_create(
        Dependency(
            job=job, upstream=jobs[n - 1], cycle="current", policy="all", enabled=True, automatic=False
        )
        for n, job in enumerate(jobs)
        if n % CHAIN
    )
    return jobs


@transaction.atomic
def _add_history(jobs: list[Job], next_run: datetime) -> None:
    """The latest night is left for the scheduler to make up."""
    for back in reversed(range(2, PAST_DATES + 2)):
        at = next_run - back * DAY
        times = {"planned_at": at, "started_at": at, "finished_at": at + timedelta(minutes=1)}
        Run.objects.bulk_create(
            Run(
                job_id=job.pk,
                revision_id=job.shown.pk,
                business_date=at.date() - DAY,
                trigger=Run.Trigger.SCHEDULE,
                state=Run.State.SUCCEEDED if (job.pk + back) % FAILS_ONE_IN else Run.State.FAILED,
                **times,
            )
            for job in jobs
        )
    Run.objects.update(created_at=F("planned_at"))


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _typical(work: Callable[[], object]) -> float:
    return median(_seconds(work) for _ in range(REPEATS))


def _open(client: Client, address: str) -> None:
    if (status := client.get(address).status_code) != 200:
        sys.exit(f"{address} answered {status}.")


def _handover(user: User, upstream: Job) -> float:
    """From an upstream's success to its dependent's start, on a real worker."""
    day, gaps = upstream.project.yesterday(), []
    steps = backfills.plan(user, upstream, day, day, downstream=True)
    command = [sys.executable, str(MANAGE), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(REPEATS):
                first, second = _finished(backfills.start(user, steps, Backfill.Purpose.RERUN))
                assert first.finished_at
                assert second.started_at
                gaps.append((second.started_at - first.finished_at).total_seconds())
        finally:
            server.terminate()
    return median(gaps)


def _finished(backfill: Backfill) -> list[Run]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while backfill.runs.exclude(state=Run.State.SUCCEEDED).exists():
        if time.monotonic() > deadline:
            sys.exit(f"The runs did not succeed: {list(backfill.runs.values_list('state', 'error'))}")
        time.sleep(0.1)
    return list(backfill.runs.order_by("pk"))


def _ticks_with_all_due() -> list[float]:
    Job.objects.update(next_run_at=F("next_run_at") - DAY, scheduled_until=F("scheduled_until") - DAY)
    ticks = []
    while Job.objects.filter(next_run_at__lte=timezone.now()).exists():
        ticks.append(_seconds(tick))
    return ticks
