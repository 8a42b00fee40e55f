from collections.abc import Callable
from datetime import date

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling import runs
from scheduling.models import Backfill, Job
from scheduling.staleness import marks, notices, repairs, watching
from scheduling.staleness.models import Mark, MarkQuerySet
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import listing


class MarkTable(tables.Table):
    job = tables.Column(_("Result"), accessor="run__job__name")
    business_date = tables.DateColumn(
        accessor="run__business_date", verbose_name=_("Business date"), attrs={"td": {"class": "text-nowrap"}}
    )
    why = tables.Column(_("Why it is stale"), orderable=False, empty_values=())
    repair = tables.Column(_("Repair"), orderable=False, empty_values=())

    told: notices.Notices

    def render_job(self, record: Mark) -> str:
        return self._cell("staleness/_result.html", record)

    def render_why(self, record: Mark) -> str:
        return self._cell("staleness/_reasons.html", record)

    def render_repair(self, record: Mark) -> str:
        return self._cell("staleness/_actions.html", record)

    def _cell(self, template: str, mark: Mark) -> str:
        return render_to_string(template, {"notice": self.told.of(mark), "form": "stale-actions"})


@project_page(Role.VISITOR)
def stale_results(request: Request, project: Project) -> HttpResponse:
    found = notices.marks_in(request.user, project)
    listed = listing(request, MarkTable, found, ["run__job__name", "run__job__code", "run__business_date"])
    listed.table.told = notices.Notices(request.user)
    counts = dict(found.order_by().values_list("run__job").annotate(Count("pk")))
    jobs = Job.objects.filter(pk__in=counts).select_related("project").order_by("name")
    context = {
        "listing": listed,
        "repairable": [(job, counts[job.pk]) for job in jobs if runs.may_run(request.user, job)],
        "is_behind": watching.is_behind(timezone.now()),
    }
    return render(request, "staleness/late_data.html", context)


@project_page(None)
def run_staleness(request: Request, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs.visible_runs(request.user), pk=run_id, job__project=project)
    mark = notices.standing_marks().filter(run=run).first()
    context = {
        "run": run,
        "reads": notices.inputs_read(request.user, run),
        "notice": mark and notices.Notices(request.user).of(mark),
    }
    return render(request, "staleness/_run.html", context)


@project_page(None)
def result_staleness(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = access.find(Dataset.objects.all(), request.user, project.code, code)
    day = _date(request.GET.get("date"))
    shown = reading.versions(request.user, dataset, in_part=True).filter(business_date=day)
    if mark := notices.standing_marks().filter(version__in=shown).first():
        return render(request, "staleness/_warning.html", {"notice": notices.Notices(request.user).of(mark)})
    return HttpResponse()


def _date(text: str | None) -> date | None:
    try:
        return forms.DateField(required=False).clean(text)
    except ValidationError:
        raise BadRequest("That is not a date.") from None


def _repair(request: Request, project: Project, start: Callable[[], Backfill]) -> HttpResponse:
    try:
        return redirect(start())
    except UserError as error:
        messages.error(request, str(error))
        return _to_list(request, project)


def _tell_left_out(request: Request, stale: MarkQuerySet) -> None:
    if count := stale.bereft().count():
        messages.warning(
            request,
            ngettext(
                "Left out {count:,} result whose days were removed from the source, since a repair would "
                "lose those rows. Repair or dismiss each one under Late data.",
                "Left out {count:,} results whose days were removed from the source, since a repair would "
                "lose those rows. Repair or dismiss each one under Late data.",
                count,
            ).format(count=count),
        )


def _to_list(request: Request, project: Project) -> HttpResponse:
    """Someone who has only a grant on the job cannot open the project's pages."""
    return redirect("stale_results", project.code) if request.role else redirect("/")


@require_POST
@project_page(Role.DEVELOPER)
def repair_project(request: Request, project: Project) -> HttpResponse:
    _tell_left_out(request, notices.marks_in(request.user, project))
    return _repair(request, project, lambda: repairs.repair_project(request.user, project))


@require_POST
@project_page(None)
def repair_job(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(Job.objects.all(), request.user, project.code, code, Action.WRITE)
    if (day := _date(request.POST.get("date"))) is None:
        _tell_left_out(request, Mark.objects.standing().filter(run__job=job))
    return _repair(request, project, lambda: repairs.repair_job(request.user, job, day))


@require_POST
@project_page(None)
def dismiss(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(Job.objects.all(), request.user, project.code, code, Action.WRITE)
    try:
        if (day := _date(request.POST.get("date"))) is None:
            raise UserError(gettext("Choose the result whose mark is to be dismissed."))
        marks.dismiss(request.user, job, day)
        messages.success(
            request,
            gettext("The result of {name} for {day} is no longer marked as stale.").format(
                name=job.name, day=day
            ),
        )
    except UserError as error:
        messages.error(request, str(error))
    return _to_list(request, project)
