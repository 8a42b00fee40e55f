"""What every kind's pages share: finding the job, its header, and the list of jobs."""

from typing import Any

import django_tables2 as tables
from django.db.models import Case, OuterRef, QuerySet, Subquery, Value, When
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from scheduling import runs
from scheduling.lineage import writers_of
from scheduling.misfits import misfit_of, misfits_reading
from scheduling.models import Job, Run
from scheduling.operations.statuses import MARKED
from scheduling.submitting import proposals
from workbench.catalog.views.browsing import open_dataset
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.grants_page import grants_page
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import NameColumn, TimeColumn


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
    updated_at = TimeColumn(verbose_name=_("Changed"))


def listed(found: QuerySet) -> QuerySet:
    last = Run.objects.filter(job=OuterRef("pk")).order_by("-pk")[:1]
    status = last.values(status=Case(When(MARKED, then=Value("marked")), default="state"))
    return (
        found.select_related("project", "owner", "published", "draft")
        .annotate(last_state=Subquery(status), last_date=Subquery(last.values("business_date")))
        .order_by("name")
    )


@project_page(None)
def grants(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code)
    return grants_page(
        request, job, "scheduling/grants.html", job_header(request, job) | {"outputs": job.outputs()}
    )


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
        "dataset": dataset,
        "misfits": misfits_reading(request.user, dataset),
        "hidden": dataset.links.filter(writes=False).count() - len(readers),
    }
    return render(request, "scheduling/_dataset_jobs.html", context)
