"""The tabs and dialogs that every kind's pages share."""

from collections.abc import Callable
from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.db.models import Case, OuterRef, QuerySet, Subquery, Value, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling import deleting, jobs, runs
from scheduling.lineage import name_for, readers_of, writers_of
from scheduling.misfits import misfit_of, misfits_reading
from scheduling.models import Job, Run
from scheduling.operations.statuses import MARKED
from scheduling.submitting import gate, proposals
from scheduling.submitting.leading import lead_on
from scheduling.yaml_text import difference
from workbench.catalog.models import Dataset
from workbench.catalog.views.browsing import open_dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.grants_page import grants_page
from workbench.projects.models import Asset, Project
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to
from workbench.ui.lists import NameColumn, listing


def open_job(request: Request, project: Project, code: str, action: Action = Action.VIEW) -> Job:
    return access.find(Job.objects.all(), request.user, project.code, code, action)


def job_header(request: Request, job: Job) -> dict[str, Any]:
    may_run = job.published and job.computes and runs.may_run(request.user, job)
    return {
        "job": job,
        "can": access.abilities(request.user, job),
        "may_run": may_run,
        "misfit": misfit_of(request.user, job),
        "review": proposals.live(job.project, job.code).first() if request.role else None,
    }


class JobTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    status = tables.TemplateColumn(
        verbose_name=_("Status"), template_name="scheduling/_status.html", order_by="published"
    )
    update = tables.TemplateColumn(
        verbose_name=pgettext_lazy("method", "Update"),
        template_name="scheduling/_update.html",
        order_by="scheduled_until",
    )
    last_state = tables.TemplateColumn(verbose_name=_("Last run"), template_name="scheduling/_last_run.html")
    owner = tables.Column(verbose_name=_("Owner"), order_by="owner__username")
    updated_at = tables.DateTimeColumn(verbose_name=_("Changed"))


def listed(found: QuerySet) -> QuerySet:
    last = Run.objects.filter(job=OuterRef("pk")).order_by("-pk")[:1]
    status = last.values(status=Case(When(MARKED, then=Value("marked")), default="state"))
    return (
        found.select_related("project", "owner", "published", "draft")
        .annotate(last_state=Subquery(status), last_date=Subquery(last.values("business_date")))
        .order_by("name")
    )


class RevisionTable(tables.Table):
    number = tables.Column(_("Revision"), linkify=lambda record: f"?number={record.number}")
    author = tables.Column(_("Published by"), order_by="author__username")
    saved_at = tables.DateTimeColumn(verbose_name=_("When"))
    comment = tables.Column(verbose_name=pgettext_lazy("remark", "Comment"))


@project_page(None)
def revisions(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code)
    found = job.revisions.select_related("author").order_by("-number")
    number = request.GET.get("number", "")
    chosen = get_object_or_404(found, number=number) if number.isdecimal() else found.first()
    context: dict[str, Any] = {
        "listing": listing(request, RevisionTable, found, ["comment", "author__username"]),
        "chosen": chosen,
    }
    if chosen:
        previous = found.filter(number__lt=chosen.number).first()
        context["lines"] = difference((previous or chosen).data, chosen.data)
    return render(request, "scheduling/revisions.html", job_header(request, job) | context)


def _stamp(request: Request) -> int:
    stamp = request.POST.get("stamp", "")
    return int(stamp) if stamp.isdecimal() else -1


@require_POST
@project_page(None)
def roll_back(request: Request, project: Project, code: str, number: int) -> HttpResponse:
    job = open_job(request, project, code, Action.WRITE)
    old = get_object_or_404(job.revisions, number=number)
    try:
        return lead_on(request, gate.roll_back(request.user, old, _stamp(request)), "job_revisions")
    except UserError as error:
        messages.error(request, str(error))
    return redirect(job.url("job_revisions"))


@require_POST
@project_page(None)
def discard_draft(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code, Action.WRITE)
    try:
        jobs.discard_draft(request.user, job, _stamp(request))
    except UserError as error:
        messages.error(request, str(error))
    return redirect(job)


@project_page(None)
def grants(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code)
    return grants_page(
        request, job, "scheduling/grants.html", job_header(request, job) | {"outputs": job.outputs()}
    )


@project_page(None)
def delete(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code, Action.OWN)
    return _confirm_deletion(request, job, list(job.own_outputs()), deleting.delete_job, job.kind.list_view)


@project_page(None)
def delete_table(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.OWN)
    return _confirm_deletion(request, dataset, [dataset], deleting.delete_table, "datasets")


def _confirm_deletion(
    request: Request, asset: Asset, doomed: list[Dataset], delete: Callable[..., list[str]], list_view: str
) -> HttpResponse:
    readers = [name_for(request.user, reader) for reader in readers_of(doomed)]
    if isinstance(asset, Job):
        readers = list(
            dict.fromkeys(readers + [name_for(request.user, other) for other in asset.kind.heeded(asset)])
        )
    context = {
        "asset": asset,
        "readers": readers,
        "doomed": [d for d in doomed if not d.view_of],
        "error": "",
    }
    if request.method == "POST":
        try:
            notes = delete(request.user, asset)
            messages.success(
                request, " ".join([gettext("%(name)s is in the bin.") % {"name": asset.name}, *notes])
            )
            return go_to(request, list_view, request.project.code)
        except UserError as error:
            context["error"] = str(error)
    return render(request, "scheduling/_delete.html", context)


@project_page(None)
def jobs_of_dataset(request: Request, project: Project, code: str) -> HttpResponse:
    """Dataset pages fetch this, since the catalog knows nothing of jobs."""
    dataset = open_dataset(request, project, code)
    visible = access.restrict(Job.objects.select_related("project"), request.user, Action.VIEW)
    readers = visible.filter(links__dataset=dataset, links__writes=False)
    writers = visible.filter(links__dataset=dataset, links__writes=True)
    context = {
        "writers": writers,
        "readers": readers.exclude(pk__in=writers),
        "frozen": dataset.has_job and not writers_of([dataset]).exists(),
        "misfits": misfits_reading(request.user, dataset),
        "hidden": dataset.links.filter(writes=False).count() - len(readers),
    }
    return render(request, "scheduling/_dataset_jobs.html", context)
