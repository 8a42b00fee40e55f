"""One run's page and what can be done to it, and a job's own runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HTMX_STOP_POLLING

from scheduling import actions, backfills, runs
from scheduling.forms import RunForm
from scheduling.models import Backfill, Run
from scheduling.operations.following import wait_if_short
from scheduling.operations.progress import by_job
from scheduling.operations.trends import trends
from scheduling.reasons import reasons
from scheduling.usage import Usage, engine_of, why_that_engine
from scheduling.views.jobs import job_header, open_job
from scheduling.views.run_tables import run_listing
from scheduling.workflows.progress import progress_of, writes_of
from workbench.catalog.models import Version
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to, page_or_part, swap_to

State = Run.State
UNHEARD_SECONDS = 10


@contextmanager
def telling_refusal(request: Request) -> Iterator[None]:
    """For a button that no longer applies by the time that it is pressed."""
    try:
        yield
    except access.Forbidden:
        raise
    except UserError as error:
        messages.error(request, str(error))


@project_page(None)
def job_runs(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code)
    found = run_listing(request, runs.visible_runs(request.user).filter(job=job))
    found.table.columns.hide("job")
    context = {"listing": found, "trends": trends(request.user, job)}
    return render(request, "scheduling/job_runs.html", job_header(request, job) | context)


@project_page(None)
def start(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code, Action.WRITE)
    form = RunForm(request.POST or None, job)
    if not form.is_bound:
        form.initial["business_date"] = job.kind.suggest_date(job.shown.definition, job, request.user)
    elif form.is_valid():
        with form.catching():
            run = runs.start_run(request.user, job, form.order())
            # Its other tabs may hold edits, which only a real departure asks about.
            is_plain = (request.htmx.current_url_abs_path or "").partition("?")[0] == job.get_absolute_url()
            return swap_to(run) if is_plain else go_to(request, run)
    return render(request, "scheduling/_start.html", {"job": job, "form": form})


@require_POST
@project_page(None)
def set_paused(request: Request, project: Project, code: str, paused: bool) -> HttpResponse:
    job = open_job(request, project, code)
    actions.set_paused(request.user, job, paused)
    return redirect(job.url("job_runs"))


def _open_run(request: Request, project: Project, run_id: int) -> Run:
    return get_object_or_404(runs.visible_runs(request.user), pk=run_id, job__project=project)


def _offers(user: User, run: Run) -> dict[str, bool]:
    if not access.can(user, Action.WRITE, run.root.job):
        return {}
    may_run = not run.is_open and not run.parent and runs.may_run(user, run.job)
    return {
        "cancel": run.is_open,
        "mark": run.state in actions.MARKABLE and not (run.parent and run.state == State.SKIPPED),
        "pause": run.state in actions.PAUSABLE,
        "resume": run.state == State.PAUSED or (run.state == State.WAITING and bool(run.hold)),
        "resume_nodes": may_run and run.job.kind.has_nodes and run.state in actions.RESUMABLE,
        "rerun": may_run,
    }


def _writes(user: User, run: Run) -> list[tuple[Version, bool]]:
    """Those that the user may count, and whether they may undo each."""
    return [
        (
            version,
            version.number > 1 and not version.undone and access.can(user, Action.WRITE, version.dataset),
        )
        for version in writes_of(run)
        if access.can(user, Action.READ, version.dataset)
    ]


@project_page(None)
def run_page(request: Request, project: Project, run_id: int) -> HttpResponse:
    run = _open_run(request, project, run_id)
    is_poll = bool(request.htmx)
    if is_poll and wait_if_short(run):
        run = _open_run(request, project, run_id)
    sent_at = run.sent_at if run.state == State.QUEUED else None
    context = {
        "run": run,
        "may_read_log": runs.may_read_log(request.user, run),
        "received": run.received.items(),
        "passed": run.passed.items(),
        "nodes": progress_of(run) if run.job.kind.has_nodes else [],
        "writes": _writes(request.user, run),
        "engine": engine_of(run),
        "why_that_engine": why_that_engine(run),
        "usage": Usage.of(run),
        "offers": _offers(request.user, run),
        "reasons": reasons(request.user, run) if run.is_open else [],
        "unheard": sent_at and (timezone.now() - sent_at).total_seconds() > UNHEARD_SECONDS,
    }
    response = page_or_part(request, "scheduling/run.html", "scheduling/_run.html", context)
    if is_poll and not run.is_open:
        response.status_code = HTMX_STOP_POLLING
    return response


@project_page(None)
def cause(request: Request, project: Project, run_id: int) -> HttpResponse:
    """Lists fetch this for each run, since a chain of reasons can take many queries."""
    chain = reasons(request.user, _open_run(request, project, run_id))
    return render(request, "scheduling/_cause.html", {"reasons": chain})


@require_POST
@project_page(None)
def act(request: Request, project: Project, run_id: int, action: Callable[[User, Run], None]) -> HttpResponse:
    run = _open_run(request, project, run_id)
    with telling_refusal(request):
        action(request.user, run)
    return redirect(run)


@require_POST
@project_page(None)
def resume(request: Request, project: Project, run_id: int) -> HttpResponse:
    run, hold = _open_run(request, project, run_id), request.POST.get("hold", "")
    with telling_refusal(request):
        if hold.isdecimal():
            actions.waive(request.user, run, int(hold[:9]))
        else:
            actions.resume(request.user, run)
    return redirect(run)


@project_page(None)
def rerun(request: Request, project: Project, run_id: int) -> HttpResponse:
    run, user, insist = _open_run(request, project, run_id).root, request.user, "insist" in request.POST
    runs.require_runnable(user, run.job)
    context: dict[str, Any] = {"run": run, "overwrites": run.job.outputs().filter(per_date=False).exists()}
    if request.method == "POST" and "downstream" not in request.POST:
        with telling_refusal(request):
            run = actions.rerun(user, run, insist)
        return go_to(request, run)
    try:
        steps = backfills.plan_rerun(user, run)
        if request.method == "POST":
            return go_to(request, backfills.start(user, steps, Backfill.Purpose.RERUN, insist=insist))
        if any(step.job != run.job for step in steps):
            context["plan"] = by_job(steps)
    except UserError as error:
        context["refusal"] = str(error)
    return render(request, "scheduling/_rerun.html", context)
