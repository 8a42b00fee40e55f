from datetime import date
from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling.calendars import editing
from scheduling.calendars.custom import Custom
from scheduling.calendars.finding import calendar_choices, find_calendar, search_calendars
from scheduling.calendars.forms import ImportForm, LabelForm, SettingsForm, WorkdayForm
from scheduling.calendars.months import Month, cell_of
from scheduling.calendars.national import National
from scheduling.calendars.usage import jobs_using
from scheduling.schedules import WEEKDAYS
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.ui.htmx import go_to
from workbench.ui.lists import PAGE_SIZE, Listing


class CalendarTable(tables.Table):
    name = tables.Column(verbose_name=_("Name"))
    kind = tables.Column(verbose_name=_("Kind"), empty_values=(), orderable=False)
    first_day = tables.Column(_("First covered day"))
    last_day = tables.Column(_("Last covered day"))

    def render_name(self, record: Custom | National) -> str:
        link = '<a class="fw-medium" href="{}">{}</a> <span class="code">{}</span>'
        return format_html(link, reverse("calendar", args=[record.code]), record.name, record.code)

    def render_kind(self, record: Custom | National) -> str:
        return gettext("Custom") if isinstance(record, Custom) else gettext("Built-in")


def calendar_list(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    table = CalendarTable(search_calendars(query))
    tables.RequestConfig(request, paginate={"per_page": PAGE_SIZE}).configure(table)
    return render(request, "calendars/list.html", {"listing": Listing(table, query, is_empty=False)})


def calendar_page(request: Request, code: str) -> HttpResponse:
    calendar, today = _shown(code), timezone.localdate()
    context = {
        "calendar": calendar,
        "month": Month.nearest(calendar, request.GET.get("year", ""), request.GET.get("month", ""), today),
        "weekdays": WEEKDAYS,
        "is_custom": isinstance(calendar, Custom),
        "editable": isinstance(calendar, Custom) and request.user.is_superuser,
    }
    return render(request, "calendars/calendar.html", context)


def choices(request: Request) -> HttpResponse:
    return JsonResponse({"choices": calendar_choices()})


def labels(request: Request, code: str) -> HttpResponse:
    return JsonResponse({"labels": _shown(code).labels()})


def download(request: Request, code: str) -> HttpResponse:
    from scheduling.calendars.files import export_days  # Only work on rows imports the data stack.

    headers = {"Content-Disposition": f'attachment; filename="{code}.csv"'}
    return HttpResponse(export_days(_shown(code)), content_type="text/csv; charset=utf-8", headers=headers)


def settings(request: Request, code: str = "") -> HttpResponse:
    access.require_administrator(request.user)
    calendar = editing.find_custom(code) if code else None
    form = SettingsForm(_posted(request), calendar, timezone.localdate().year)
    if form.is_valid():
        with form.catching():
            if calendar:
                editing.change_settings(request.user, code, form.settings(), form.seen)
            return redirect(
                calendar or editing.create(request.user, form.cleaned_data["code"], form.settings())
            )
    context = {"form": form, "calendar": calendar, "stamp": calendar and form.stamp(calendar.stamp)}
    return render(request, "calendars/settings.html", context)


def upload(request: Request, code: str) -> HttpResponse:
    from scheduling.calendars.files import import_days  # Only work on rows imports the data stack.

    access.require_administrator(request.user)
    calendar = editing.find_custom(code)
    form = ImportForm(_posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching():
            count = import_days(request.user, code, form.cleaned_data["file"], form.seen)
            messages.success(
                request,
                ngettext("Imported {count:,} date.", "Imported {count:,} dates.", count).format(count=count),
            )
            return go_to(request, calendar)
    context = {"form": form, "calendar": calendar, "stamp": form.stamp(calendar.stamp)}
    return render(request, "calendars/_import.html", context)


@require_POST
def workday(request: Request, code: str, day: str) -> HttpResponse:
    access.require_administrator(request.user)
    form, when = WorkdayForm(request.POST), _covered(code, day)
    if not form.is_valid():
        return HttpResponseBadRequest()
    editing.set_workday(request.user, code, when, form.cleaned_data["workday"])
    return render(request, "calendars/_day.html", _day_context(code, when))


def label(request: Request, code: str, day: str) -> HttpResponse:
    access.require_administrator(request.user)
    when = _covered(code, day)
    now = find_calendar(code).day(when).label or ""
    form = LabelForm(_posted(request), initial={"label": now})
    if form.is_valid():
        with form.catching():
            editing.set_label(request.user, code, when, form.cleaned_data["label"], form.seen)
            return render(request, "calendars/_labelled.html", _day_context(code, when))
    context = _day_context(code, when) | {"form": form, "stamp": form.stamp(now)}
    return render(request, "calendars/_label.html", context)


def delete(request: Request, code: str) -> HttpResponse:
    access.require_administrator(request.user)
    context: dict[str, Any] = {"calendar": editing.find_custom(code)}
    if request.method == "POST":
        try:
            editing.delete(request.user, code)
        except UserError as error:
            context["error"] = error
        else:
            messages.success(
                request, gettext("The calendar {name} is deleted.").format(name=context["calendar"].name)
            )
            return go_to(request, "calendars")
    return render(request, "calendars/_delete.html", context | {"usage": jobs_using(code)})


def _posted(request: Request) -> Any:
    return request.POST if request.method == "POST" else None


def _shown(code: str) -> Custom | National:
    try:
        return find_calendar(code)
    except UserError as error:
        raise access.NotFound(str(error)) from None


def _covered(code: str, spelled: str) -> date:
    calendar = editing.find_custom(code).days
    try:
        calendar.require(day := date.fromisoformat(spelled))
    except ValueError as error:
        raise access.NotFound(str(error)) from None
    return day


def _day_context(code: str, day: date) -> dict[str, Any]:
    calendar = find_calendar(code)
    return {"calendar": calendar, "cell": cell_of(calendar, day), "editable": True}
