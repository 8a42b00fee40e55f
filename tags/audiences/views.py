import json
from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from scheduling.views.jobs import JobTable, job_header, listed
from tags.audiences import exporting, sizes
from tags.audiences.references import entity_type_of
from tags.audiences.sections import SECTIONS
from tags.audiences.wording import rule_in_words
from tags.entities.tag_conditions import tag_choices
from tags.explaining.links import with_links
from tags.models import Audience
from tags.tagging import computing
from workbench.catalog.views.browsing import browse, chosen_snapshot, open_rows
from workbench.catalog.views.exports import send
from workbench.engine.errors import UserError
from workbench.engine.exporting import FORMATS
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import listing

DATES_IN_LIST, DATES_IN_CHART = 14, 90
_NUMBER = {"th": {"class": "number"}, "td": {"class": "number"}}


class AudienceTable(JobTable):
    size = tables.TemplateColumn(
        verbose_name=_("Members"), template_name="audiences/_size.html", orderable=False, attrs=_NUMBER
    )
    day = tables.Column(_("Business date"), accessor="trend__day", orderable=False)
    trend = tables.TemplateColumn(
        verbose_name=_("Trend"), template_name="audiences/_sparkline.html", orderable=False
    )

    class Meta:
        exclude = ("update", "updated_at")
        sequence = ("name", "size", "day", "trend", "...")


@project_page(Role.VISITOR)
def audience_list(request: Request, project: Project) -> HttpResponse:
    audiences = listed(Audience.objects.filter(project=project))
    found = listing(request, AudienceTable, audiences, ["name", "code", "description"])
    shown = [row.record for row in found.table.paginated_rows]
    trends = sizes.trends(request.user, project, [each.code for each in shown], DATES_IN_LIST)
    for each in shown:
        each.trend = trends.get(each.code)
    types = project.entity_types.filter(traits__isnull=False).distinct()
    return render(request, "audiences/list.html", {"listing": found, "types": types})


@project_page(None)
def audience_page(request: Request, project: Project, code: str) -> HttpResponse:
    audience = access.find(Audience.objects.all(), request.user, project.code, code)
    # Asked before the result is, or a run that ends in between would show as neither.
    progress = computing.progress(request.user, computing.to_run(audience))
    if "watch" in request.GET:
        return HttpResponse(status=204) if progress.under_way else HttpResponseClientRefresh()
    definition = audience.shown.definition
    tags = tag_choices(request.user, project, type_code := entity_type_of(definition, project), Action.VIEW)
    page = job_header(request, audience) | {"type_code": type_code, "tags": tags}
    if result := audience.outputs().filter(code=code).first():
        page |= with_links(request, audience, browse(request, result))
    offered = {key: label for key, (label, _) in SECTIONS.items() if key != "groups" or definition.split}
    section = asked if (asked := request.GET.get("view", "")) in offered else "members"
    if "snapshot" in page:
        try:
            page |= SECTIONS[section][1](request, page)
        except UserError as error:
            page["problem"] = page["no_rows"] = error
    if request.htmx:
        return render(request, "catalog/_grid.html", page)
    page |= {"sections": offered.items(), "section": section}
    page["rule"] = list(rule_in_words(request.user, project, definition, tags))
    page |= _trend(request, audience) | _state(request, page, progress)
    return render(request, "tags/audience.html", page)


def _trend(request: Request, audience: Audience) -> dict[str, Any]:
    trend = sizes.trends(request.user, audience.project, [audience.code], DATES_IN_CHART).get(audience.code)
    if trend is None or len(trend.sizes) < 2:
        return {}
    series = {gettext("Members"): list(trend.sizes.values())}
    return {"trend": json.dumps({"labels": list(map(str, trend.sizes)), "series": series, "unit": "rows"})}


def _state(request: Request, page: dict[str, Any], progress: computing.Progress) -> dict[str, Any]:
    """Whether it is being computed, or is owed a run under the rule that is now published."""
    audience, version = page["job"], page.get("version")
    if not audience.published or page.get("locked"):
        return {}
    if version and progress.under_way and version.created_at >= progress.under_way.created_at:
        progress = computing.progress(request.user, computing.to_run(audience))  # It may have just ended.
    if progress.under_way or (
        version and not (version.withdrawn or computing.is_outdated(audience, version))
    ):
        return {"running": progress.under_way}
    day = version.business_date if version else request.GET.get("date")
    day = day or computing.usual_date(request.user, computing.to_run(audience))
    return {"owed": day, "failure": progress.cause}


@require_POST
@project_page(None)
def compute(request: Request, project: Project, code: str) -> HttpResponse:
    audience = access.find(Audience.objects.all(), request.user, project.code, code, Action.WRITE)
    try:
        day = forms.DateField().clean(request.POST.get("date"))
        computing.compute(request.user, audience, day)
    except (forms.ValidationError, UserError) as error:
        messages.error(
            request, str(error) if isinstance(error, UserError) else gettext("Choose a business date.")
        )
        return redirect(audience)
    return redirect(f"{audience.get_absolute_url()}?date={day}")


@project_page(None)
def export(request: Request, project: Project, code: str) -> HttpResponseBase:
    audience = access.find(Audience.objects.all(), request.user, project.code, code)
    dataset, asked = open_rows(request, project, code), request.GET
    order: dict[str, Any] = {
        "tags": asked.getlist("with"),
        "names": "names" in asked,
        "group": asked.get("group", ""),
    }
    format = next((each for each in FORMATS if each == asked.get("format")), "csv")
    try:
        snapshot = exporting.shaped(request.user, chosen_snapshot(request, dataset), **order)
        return send(request, snapshot, format, shape={"by": exporting.SHAPER, "order": order})
    except UserError as error:
        messages.error(request, str(error))
        return redirect(audience)
