from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from workbench.catalog import lookups
from workbench.catalog.lookup_form import LookupForm
from workbench.catalog.models import Dataset, LookupTable
from workbench.engine.errors import UserError
from workbench.engine.types import Type
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to, page_or_part, tell_page
from workbench.ui.lists import CountColumn, NameColumn, listing


class LookupList(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    type = tables.Column(_("Value type"))
    pairs = CountColumn(_("Codes"), accessor="size", orderable=False)
    uses = CountColumn(_("Fields that use it"))
    description = tables.Column(verbose_name=_("Description"), orderable=False)


@project_page(Role.VISITOR)
def lookup_list(request: Request, project: Project) -> HttpResponse:
    found = project.lookup_tables.annotate(uses=Count("notes")).order_by("name")
    return render(
        request, "catalog/lookups.html", {"listing": listing(request, LookupList, found, ["name", "code"])}
    )


def _editor(request: Request, form: LookupForm) -> dict[str, Any]:
    visible = access.restrict(Dataset.objects.all(), request.user, access.Action.VIEW)
    uses = (
        form.lookup.notes.filter(dataset__in=visible).select_related("dataset__project")
        if form.lookup
        else []
    )
    return {"form": form, "lookup": form.lookup, "uses": uses}


@project_page(Role.VISITOR)
def lookup_page(request: Request, project: Project, code: str | None = None) -> HttpResponse:
    if request.method == "POST" or code is None:
        access.require_role(request.user, project, Role.DEVELOPER)
    lookup = get_object_or_404(project.lookup_tables, code=code) if code else None
    form = LookupForm(request.POST or None, lookup)
    if saved := form.save(request.user, project):
        messages.success(request, gettext("The lookup table {saved} is saved.").format(saved=saved))
        return go_to(request, "lookups", project.code)
    return page_or_part(
        request, "catalog/lookup.html", "catalog/_lookup_page_form.html", _editor(request, form)
    )


@project_page(Role.DEVELOPER)
def lookup_dialog(request: Request, project: Project) -> HttpResponse:
    """Chooses, makes or edits a table for values of `?type=`, and tells the form beneath it."""
    try:
        type = Type.parse(request.GET.get("type", ""))
    except UserError:
        raise BadRequest from None
    given = request.POST or request.GET
    offered = [lookup for lookup in project.lookup_tables.all() if lookups.fits(lookup, type)]
    lookup = next((lookup for lookup in offered if lookup.code == given.get("table")), None)
    configured = given.get("configured", "yes" if lookup else "no") == "yes"
    # Choosing another table posts no action, and starts afresh from that table.
    form = LookupForm(request.POST if "action" in request.POST else None, lookup, type)
    if form.action == "save" and not configured:
        return _chosen(None)
    if saved := form.save(request.user, project):
        return _chosen(saved)
    context = _editor(request, form) | {"offered": offered, "configured": configured, "type": type}
    return render(request, "catalog/_lookup_dialog.html", context)


def _chosen(lookup: LookupTable | None) -> HttpResponse:
    detail = {"code": lookup.code if lookup else "", "name": lookup.name if lookup else ""}
    return tell_page("lookup-chosen", detail)


@require_POST
@project_page(Role.DEVELOPER)
def lookup_delete(request: Request, project: Project, code: str) -> HttpResponse:
    lookup = get_object_or_404(project.lookup_tables, code=code)
    try:
        lookups.delete_lookup(request.user, lookup)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(lookup)
    messages.success(request, gettext("%(name)s is in the bin.") % {"name": lookup})
    return redirect("lookups", project.code)
