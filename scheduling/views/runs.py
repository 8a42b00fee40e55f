from datetime import timedelta

import django_tables2 as tables
from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HTMX_STOP_POLLING

from scheduling import runs
from scheduling.forms import RunForm
from scheduling.lineage import name_for
from scheduling.models import Run
from scheduling.views.jobs import job_header, open_job
from scheduling.waiting import awaited_by
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to, page_or_part
from workbench.ui.lists import Listing, listing
from workbench.ui.templatetags.components import duration

LATE = timedelta(minutes=5)
SHOWN = 8


class RunTable(tables.Table):
    id = tables.Column("Run", linkify=True)
    job = tables.Column(
        accessor="job__name", verbose_name="Job", linkify=lambda record: record.job.get_absolute_url()
    )
    business_date = tables.DateColumn()
    state = tables.TemplateColumn(template_name="scheduling/_run_state.html")
    requested_by = tables.Column("Started by", default="Schedule", order_by="requested_by__username")
    created_at = tables.DateTimeColumn(verbose_name="When")
    duration = tables.Column("Took", orderable=False)

    def render_duration(self, value: timedelta) -> str:
        return duration(value)


def _run_listing(request: Request, found: QuerySet[Run]) -> Listing:
    return listing(request, RunTable, found, search=["job__name", "job__code", "state", "business_date"])


@project_page(Role.VISITOR)
def project_home(request: Request, project: Project) -> HttpResponse:
    found, now = runs.visible_runs(request.user).filter(job__project=project), timezone.now()
    again = Run.objects.filter(
        job=OuterRef("job"), business_date=OuterRef("business_date"), pk__gt=OuterRef("pk")
    )
    scheduled = project.jobs.exclude(scheduled_until=None).select_related("published")
    planned = [(plan, job) for job in scheduled if (plan := job.next_planned)]
    planned.sort(key=lambda pair: pair[0].run_at)
    context = {
        "failed": found.filter(~Exists(again), state=Run.State.FAILED)[:SHOWN],
        "waiting": found.filter(state=Run.State.QUEUED, created_at__lt=now - LATE)[:SHOWN],
        "overdue": [(plan, job) for plan, job in planned if plan.run_at < now - LATE][:SHOWN],
        "upcoming": [(plan, job) for plan, job in planned if plan.run_at >= now - LATE][:SHOWN],
        "recent": RunTable(found[:SHOWN], orderable=False),
        "has_tables": project.datasets.exists(),
        "has_runs": found.exists(),
        "kinds": set(project.jobs.exclude(published=None).values_list("kind_name", flat=True)),
    }
    return render(request, "scheduling/home.html", context)


@project_page(Role.VISITOR)
def run_list(request: Request, project: Project) -> HttpResponse:
    found = runs.visible_runs(request.user).filter(job__project=project)
    return render(request, "scheduling/operations.html", {"listing": _run_listing(request, found)})


@project_page(None)
def job_runs(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code)
    found = _run_listing(request, runs.visible_runs(request.user).filter(job=job))
    found.table.columns.hide("job")
    return render(request, "scheduling/job_runs.html", job_header(request, job) | {"listing": found})


@project_page(None)
def start(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code, Action.WRITE)
    form = RunForm(request.POST or None, job)
    if not form.is_bound:
        form.initial["business_date"] = job.kind.suggest_date(job.shown.definition, job, request.user)
    elif form.is_valid():
        with form.catching():
            return go_to(request, runs.start_run(request.user, job, form.order()))
    return render(request, "scheduling/_start.html", {"job": job, "form": form})


def _open_run(request: Request, project: Project, run_id: int) -> Run:
    return get_object_or_404(runs.visible_runs(request.user), pk=run_id, job__project=project)


@project_page(None)
def run_page(request: Request, project: Project, run_id: int) -> HttpResponse:
    run = _open_run(request, project, run_id)
    context = {
        "run": run,
        "may_read_log": runs.may_read_log(request.user, run),
        "may_run": runs.may_run(request.user, run.job),
        "awaited": [name_for(request.user, other.job) for other in awaited_by(run)],
        "can": access.abilities(request.user, run.job),
        "unheard": run.state == Run.State.QUEUED and (timezone.now() - run.created_at).total_seconds() > 10,
    }
    response = page_or_part(request, "scheduling/run.html", "scheduling/_run.html", context)
    if request.htmx and not run.is_open:
        response.status_code = HTMX_STOP_POLLING
    return response


@require_POST
@project_page(None)
def cancel(request: Request, project: Project, run_id: int) -> HttpResponse:
    run = _open_run(request, project, run_id)
    access.require(request.user, Action.WRITE, run.job)
    try:
        runs.cancel_run(request.user, run)
    except UserError as error:
        messages.error(request, str(error))
    return redirect(run)


@require_POST
@project_page(None)
def rerun(request: Request, project: Project, run_id: int) -> HttpResponse:
    run = _open_run(request, project, run_id)
    order = runs.RunOrder(run.business_date, Engine(run.engine), run.parameters, "insist" in request.POST)
    return redirect(runs.start_run(request.user, run.job, order))
