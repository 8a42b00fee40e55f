from datetime import timedelta
from typing import Any

import django_tables2 as tables
from django.db.models import Min, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HTMX_STOP_POLLING

from scheduling import backfills, runs
from scheduling.models import Backfill, Job
from scheduling.operations.progress import by_job, progress_by
from scheduling.operations.statuses import runnable_jobs
from scheduling.views.forms import BackfillForm
from scheduling.views.jobs import open_job
from scheduling.views.run_tables import ONE_LINE, run_listing
from scheduling.views.runs import telling_refusal
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import TimeColumn, listing

SUGGESTED_DATES = 7


class BackfillTable(tables.Table):
    id = tables.Column(_("Backfill"), linkify=True, attrs=ONE_LINE)
    job = tables.Column(accessor="job__name", verbose_name=_("Job"))
    first = tables.DateColumn(verbose_name=pgettext_lazy("date", "First"), attrs=ONE_LINE)
    last = tables.DateColumn(verbose_name=pgettext_lazy("date", "Last"), attrs=ONE_LINE)
    progress = tables.TemplateColumn(
        verbose_name=_("Progress"), template_name="scheduling/_backfill_progress.html", orderable=False
    )
    requested_by = tables.Column(_("Started by"), default="Tagloom", order_by="requested_by__username")
    created_at = TimeColumn(verbose_name=_("When"))

    def render_id(self, record: Backfill) -> str:
        return f"{record.get_purpose_display()} {record.pk}"


def _visible(request: Request, project: Project) -> QuerySet[Backfill]:
    jobs = access.restrict(project.jobs.all(), request.user, Action.VIEW)
    return Backfill.objects.filter(job__in=jobs).select_related("job__project", "requested_by")


@project_page(Role.VISITOR)
def backfill_list(request: Request, project: Project) -> HttpResponse:
    search = ["job__name", "job__code", "purpose", "requested_by__username"]
    found = listing(request, BackfillTable, _visible(request, project).order_by("-pk"), search)
    shown = [row.record for row in found.table.paginated_rows]
    progress = progress_by(runs.visible_runs(request.user).order_by().filter(backfill__in=shown), "backfill")
    for backfill in shown:
        backfill.progress = progress[backfill.pk]
    return render(request, "scheduling/backfills.html", {"listing": found})


@project_page(Role.DEVELOPER)
def new(request: Request, project: Project) -> HttpResponse:
    return _plan_or_start(request, project, None)


@project_page(None)
def new_for_job(request: Request, project: Project, code: str) -> HttpResponse:
    return _plan_or_start(request, project, open_job(request, project, code, Action.WRITE))


def _plan_or_start(request: Request, project: Project, job: Job | None) -> HttpResponse:
    last = project.yesterday()
    initial = {"job": job and job.code, "first": last - timedelta(SUGGESTED_DATES - 1), "last": last}
    form = BackfillForm(request.POST or None, initial=initial)
    offered = runnable_jobs(request.user, Action.WRITE).filter(project=project)
    form.offer_objects("job", offered)
    if chosen := offered.filter(code=form["job"].value()).first():
        jobs = backfills.jobs_of(chosen, bool(form["downstream"].value()))
        form.ask_parameters([each for each in jobs if runs.may_run(request.user, each)])
    context: dict[str, Any] = {"form": form, "job": job}
    if form.is_valid():
        data = form.cleaned_data
        with form.catching():
            steps = backfills.plan(
                request.user, data["job"], data["first"], data["last"], data["downstream"], form.given()
            )
            if "start" in request.POST:
                purpose = Backfill.Purpose.BACKFILL
                return redirect(backfills.start(request.user, steps, purpose, insist=data["insist"]))
            overtaken = [] if data["insist"] else backfills.overtaken(steps)
            context |= {"plan": by_job(steps), "runs": len(steps), "overtaken": overtaken}
    return render(request, "scheduling/backfill_new.html", context)


@project_page(None)
def backfill_page(request: Request, project: Project, backfill_id: int) -> HttpResponse:
    backfill = get_object_or_404(_visible(request, project), pk=backfill_id)
    visible = runs.visible_runs(request.user).filter(backfill=backfill, parent=None)
    progress = progress_by(visible.order_by(), "backfill")[backfill.pk]
    of_job = progress_by(backfill.runs.all(), "job")
    order = backfill.steps.values_list("job").annotate(first=Min("pk")).order_by("first")
    jobs = runnable_jobs(request.user).in_bulk(list(of_job))
    found = run_listing(request, visible.order_by("pk"))
    found.table.exclude = ("trigger", "requested_by", "created_at")
    context = {
        "backfill": backfill,
        "progress": progress,
        "jobs": [(jobs.get(pk), of_job[pk]) for pk, _ in order if pk in of_job],
        "may_act": runnable_jobs(request.user, Action.WRITE).filter(pk__in=of_job).count() == len(of_job),
        "gave_way": visible.filter(backfills.GAVE_WAY).count(),
        "listing": found,
    }
    is_over = request.htmx.trigger == "poll" and not progress.open
    return render(request, "scheduling/backfill.html", context, status=HTMX_STOP_POLLING if is_over else 200)


@require_POST
@project_page(None)
def cancel(request: Request, project: Project, backfill_id: int) -> HttpResponse:
    backfill = get_object_or_404(_visible(request, project), pk=backfill_id)
    with telling_refusal(request):
        backfills.cancel(request.user, backfill)
    return redirect(backfill)


@require_POST
@project_page(None)
def resume(request: Request, project: Project, backfill_id: int) -> HttpResponse:
    backfill = get_object_or_404(_visible(request, project), pk=backfill_id)
    with telling_refusal(request):
        backfills.resume(request.user, backfill, insist="insist" in request.POST)
    return redirect(backfill)
