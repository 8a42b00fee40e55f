"""A job's Revisions tab, rolling back, and discarding its draft."""

from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_POST

from scheduling import jobs
from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import job_header, open_job
from scheduling.yaml_text import difference
from workbench.engine.errors import UserError
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import TimeColumn, listing


class RevisionTable(tables.Table):
    number = tables.Column(_("Revision"), linkify=lambda record: f"?number={record.number}")
    author = tables.Column(_("Published by"), order_by="author__username")
    saved_at = TimeColumn(verbose_name=_("When"))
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
