from datetime import UTC, datetime

import django_tables2 as tables
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tags.models import Audience
from tags.serving import examples, hold_back, keys
from tags.serving.forms import KeyForm
from tags.serving.models import Key
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import CountColumn, listing


class KeyTable(tables.Table):
    name = tables.TemplateColumn(
        '<span class="fw-medium">{{ value }}</span> <span class="code">{{ record.prefix }}…</span>',
        verbose_name=_("Name"),
    )
    maker = tables.Column(_("Acts as"), order_by="maker__username")
    abilities = tables.Column(_("Scope"), orderable=False)
    per_minute = CountColumn(_("Limit a minute"))
    minute = tables.Column(_("Last used"))
    expires_at = tables.DateColumn(verbose_name=_("Expires"), attrs={"td": {"class": "text-nowrap"}})
    state = tables.TemplateColumn(
        verbose_name=_("State"), template_name="serving/_state.html", orderable=False
    )

    def render_abilities(self, record: Key) -> str:
        named = ", ".join(job.code for job in record.jobs.all()) or gettext("what has been deleted")
        return ", ".join(record.abilities).capitalize() + (
            gettext("; only {named}").format(named=named) if record.is_limited else ""
        )

    def render_minute(self, value: int) -> str:
        return (
            f"{timezone.localtime(datetime.fromtimestamp(value * 60, UTC)):%Y-%m-%d %H:%M}"
            if value
            else gettext("Never")
        )


@project_page(Role.VISITOR)
def key_list(request: Request, project: Project) -> HttpResponse:
    found = keys.managed_by(request.user, project).prefetch_related("jobs")
    context = {"listing": listing(request, KeyTable, found, ["name", "prefix", "maker__username"])}
    return render(request, "serving/keys.html", context)


@never_cache
@project_page(Role.VISITOR)
def key_new(request: Request, project: Project) -> HttpResponse:
    form = KeyForm(request.POST or None, request.user, project)
    if not form.is_valid():
        return render(request, "serving/new.html", {"form": form})
    key, secret = keys.make(request.user, project, **form.cleaned_data)
    curl = examples.curl_line(key, secret, settings.SITE_URL or request.build_absolute_uri("/").rstrip("/"))
    return render(request, "serving/made.html", {"key": key, "secret": secret, "curl": curl})


@require_POST
@project_page(Role.VISITOR)
def key_revoke(request: Request, project: Project, key_id: int) -> HttpResponse:
    keys.revoke(request.user, key := get_object_or_404(keys.managed_by(request.user, project), pk=key_id))
    messages.success(request, gettext("The key {key} is revoked.").format(key=key))
    return redirect("api_keys", project.code)


@require_POST
@project_page(None)
def confirm(request: Request, project: Project, code: str) -> HttpResponse:
    audience = access.find(Audience.objects.all(), request.user, project.code, code, access.Action.OWN)
    given = request.POST.get("version", "")
    try:
        result = hold_back.confirm(request.user, audience, int(given[:18]) if given.isdecimal() else 0)
        messages.success(
            request,
            gettext("The result for {business_date} is released.").format(business_date=result.business_date),
        )
    except UserError as error:
        messages.error(request, str(error))
    return redirect(audience)
