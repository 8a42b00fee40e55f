"""A tag's page, and what it fetches and posts."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from scheduling.lineage import name_for, readers_of
from scheduling.models import Job
from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import job_header
from tags.entities.tag_conditions import tag_choices
from tags.explaining.links import with_links
from tags.models import OfflineDataset, Tag
from tags.tagging import computing, coverage, services, trends
from tags.tagging.editors import FORMS
from tags.tagging.meanings import meaning_of
from tags.tagging.previews import in_stated_order
from tags.tagging.references import entity_type_of
from workbench.catalog.models import Version
from workbench.catalog.views.browsing import browse, chosen_snapshot, open_rows, with_grid
from workbench.engine.errors import UserError
from workbench.engine.profiles import profile
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.charts import Chart


@require_POST
@project_page(Role.DEVELOPER)
def publish_metric(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(OfflineDataset.objects.all(), request.user, project.code, code)
    dataset, metric = get_object_or_404(job.outputs()), request.POST.get("metric", "")
    # A second click finds the first one's tag.
    for tag in services.tags_by_metric(request.user, dataset).get(metric, []):
        if tag.project == project:
            return redirect(tag)
    try:
        outcome = services.publish_metric(request.user, dataset, metric)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(job)
    return lead_on(request, outcome)


def _open(request: Request, code: str, action: Action = Action.VIEW) -> Tag:
    return access.find(Tag.objects.all(), request.user, request.project.code, code, action)


@project_page(None)
def tag_page(request: Request, project: Project, code: str) -> HttpResponse:
    tag = _open(request, code)
    result = tag.outputs().first()
    context = with_grid(request, with_links(request, tag, browse(request, result))) if result else {}
    if request.htmx and result:
        return render(request, "catalog/_grid.html", context)
    context |= job_header(request, tag) | _about(request, tag)
    if snapshot := context.get("snapshot"):
        try:
            budget = preview_budget(request)
            found = profile(snapshot.relation, "value", budget)
            context["chart"] = Chart(context["headings"][-1], in_stated_order(tag.shown.definition, found))
            context["coverage"] = coverage.of_result(request.user, tag, snapshot, budget)
        except UserError as error:
            context["no_chart"] = error
    if result and not tag.shown.definition.is_retired and not context.get("locked"):
        context |= _computing(request, tag, context.get("version"), bool(context.get("dates")))
    return render(request, "tags/tag.html", context)


def _about(request: Request, tag: Tag) -> dict[str, Any]:
    user, definition = request.user, tag.shown.definition
    visible = access.restrict(Job.objects.select_related("project"), user, Action.VIEW).order_by("name")
    makers = visible.filter(links__dataset__in=tag.inputs(), links__writes=True).distinct()
    maker = makers.first() if definition.method == "metric" else None
    type_code = entity_type_of(definition, tag.project)
    tags = tag_choices(user, tag.project, type_code, Action.VIEW)
    users = Job.objects.filter(links__dataset__in=tag.outputs(), links__writes=False)
    seen = list(visible.filter(pk__in=users.values("pk")))
    tables = access.restrict(tag.inputs().filter(derived=False), user, Action.VIEW)
    return {
        "method": FORMS[definition.method].title,
        "type_code": type_code,
        "maker": maker,
        "meaning": meaning_of(tag, type_code or "entity", maker, tags),
        "sources": [*makers, *tables],
        "users": seen,
        "unseen_users": users.count() - len(seen),
    }


def _computing(request: Request, tag: Tag, version: Version | None, has_dates: bool) -> dict[str, Any]:
    """Whether it lacks a result, or an older definition made the one shown, and what is done about that."""
    is_outdated = bool(version and computing.is_outdated(tag, version))
    if has_dates and not is_outdated:
        return {}
    jobs = computing.to_run(tag)
    context = {
        "outdated": is_outdated,
        "uncomputed": not has_dates,
        "progress": computing.progress(request.user, jobs),
    }
    if computing.may_compute(request.user, jobs):
        day = version.business_date if version else computing.usual_date(request.user, jobs)
        context |= {
            "compute_for": day,
            "upstream": [name_for(request.user, job) for job in jobs if job != tag],
        }
    return context


@require_POST
@project_page(None)
def compute(request: Request, project: Project, code: str) -> HttpResponse:
    tag = _open(request, code, Action.WRITE)
    try:
        day = forms.DateField(required=False).clean(request.POST.get("date"))
        computing.compute(request.user, tag, day)
    except forms.ValidationError:
        messages.error(request, gettext("Enter a business date like 2024-03-10."))
    except UserError as error:
        messages.error(request, str(error))
    return redirect(tag)


@project_page(None)
def progress(request: Request, project: Project, code: str) -> HttpResponse:
    run = computing.progress(request.user, computing.to_run(_open(request, code))).under_way
    return render(request, "tagging/_progress.html", {"run": run}) if run else HttpResponseClientRefresh()


@project_page(None)
def tag_coverage(request: Request, project: Project, code: str) -> HttpResponse:
    tag, result = _open(request, code), open_rows(request, project, code)
    context: dict[str, Any] = {}
    try:
        snapshot = chosen_snapshot(request, result)
        context["coverage"] = coverage.of_result(request.user, tag, snapshot, preview_budget(request))
    except UserError as error:
        context["error"] = error
    return render(request, "tagging/_coverage_figure.html", context)


@project_page(None)
def tag_trend(request: Request, project: Project, code: str) -> HttpResponse:
    _open(request, code)
    result = open_rows(request, project, code)
    context: dict[str, Any] = {}
    try:
        until = chosen_snapshot(request, result).version.business_date
        context["trend"] = trends.trend(request.user, result, until, preview_budget(request))
    except UserError as error:
        context["problem"] = error
    return render(request, "tagging/_trend.html", context)


@project_page(None)
def retire(request: Request, project: Project, code: str) -> HttpResponse:
    """Or restores it, if it is retired."""
    tag = _open(request, code, Action.WRITE)
    context: dict[str, Any] = {"job": tag, "retired": tag.shown.definition.is_retired}
    if request.method == "POST":
        try:
            return lead_on(request, services.set_retired(request.user, tag, "restore" not in request.POST))
        except UserError as error:
            context["error"] = str(error)
    users = [name_for(request.user, job) for job in readers_of(tag.own_outputs())]
    return render(request, "tagging/_retire.html", context | {"users": users})
