"""The tabs of Operations."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from scheduling import runs
from scheduling.operations import grid
from scheduling.operations.graph import graph
from scheduling.operations.simulation import OUTCOMES, simulate
from scheduling.operations.statuses import PLANNED, STATUSES, runnable_jobs
from scheduling.operations.timeline import Timeline
from scheduling.views.forms import ViewForm
from scheduling.views.jobs import job_header, open_job
from scheduling.views.run_tables import run_listing
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import PAGE_SIZE, matching

SEARCHED = ("name", "code")
LEGEND = (*STATUSES.values(), PLANNED)


def _page(request: Request, items: Any) -> Page:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def _dated(form: ViewForm, stride: int = 1) -> dict[str, Any]:
    earlier, later = (str(form.day + timedelta(days)) for days in (-stride, stride))
    return {"form": form, "earlier": earlier, "later": later, "legend": LEGEND}


@project_page(Role.VISITOR)
def job_grid(request: Request, project: Project) -> HttpResponse:
    form = ViewForm(request.GET, project.today(), tuple(STATUSES.values()))
    jobs, days = runnable_jobs(request.user).filter(project=project), grid.dates_until(form.day)
    found = matching(jobs, form.query, SEARCHED)
    if form.status:
        found = grid.having(found, form.status, days)
    page = _page(request, found.select_related("published"))
    context = {"page": page, "days": days, "rows": grid.rows(list(page), days), "has_jobs": jobs.exists()}
    return render(request, "scheduling/grid.html", _dated(form, grid.DATES) | context)


@project_page(Role.VISITOR)
def project_graph(request: Request, project: Project) -> HttpResponse:
    jobs = runnable_jobs(request.user).filter(project=project)
    form = ViewForm(request.GET, project.yesterday(), jobs=jobs)
    focus = form.cleaned_data.get("job")
    context = {"graph": graph(request.user, project, form.day, focus), "focus": focus}
    return render(request, "scheduling/graph.html", _dated(form) | context)


@project_page(None)
def job_graph(request: Request, project: Project, code: str) -> HttpResponse:
    job, form = open_job(request, project, code), ViewForm(request.GET, project.yesterday())
    has_runs = job.published and job.computes
    context = {"graph": graph(request.user, project, form.day, job) if has_runs else None, "focus": job}
    return render(request, "scheduling/job_graph.html", job_header(request, job) | _dated(form) | context)


@project_page(Role.VISITOR)
def timeline(request: Request, project: Project) -> HttpResponse:
    form = ViewForm(request.GET, project.today())
    jobs = matching(runnable_jobs(request.user).filter(project=project), form.query, SEARCHED)
    day = Timeline(project, form.day, timezone.now())
    page = _page(request, day.order(jobs))
    shown = jobs.select_related("published").in_bulk(list(page))
    context = {"page": page, "chart": day.chart([shown[pk] for pk in page])}
    return render(request, "scheduling/timeline.html", _dated(form) | context)


@project_page(Role.VISITOR)
def run_list(request: Request, project: Project) -> HttpResponse:
    found = runs.visible_runs(request.user).filter(job__project=project)
    return render(request, "scheduling/run_list.html", {"listing": run_listing(request, found)})


@project_page(Role.VISITOR)
def simulation(request: Request, project: Project) -> HttpResponse:
    form = ViewForm(request.GET, project.today(), OUTCOMES)
    forecasts = simulate(request.user, project, form.day)
    counts = Counter(forecast.outcome for forecast in forecasts)
    named = set(matching(project.jobs.all(), form.query, SEARCHED).values_list("pk", flat=True))
    found = [f for f in forecasts if f.job.pk in named and form.status in ("", f.outcome.name)]
    context = {
        "page": _page(request, found),
        "counts": [(outcome, counts[outcome]) for outcome in OUTCOMES if outcome in counts],
    }
    return render(request, "scheduling/simulation.html", _dated(form) | context)
