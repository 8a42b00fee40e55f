from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from scheduling import deleting, registry, undeleting
from workbench.catalog.bin import entries
from workbench.catalog.models import BinEntry
from workbench.engine.errors import UserError
from workbench.keeping.models import Retention
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to
from workbench.ui.lists import TimeColumn, listing

_KINDS = {
    BinEntry.TABLE: gettext_lazy("Table"),
    BinEntry.LOOKUP: gettext_lazy("Lookup table"),
    BinEntry.PROJECT: gettext_lazy("Project"),
}


class BinTable(tables.Table):
    name = tables.TemplateColumn(verbose_name=gettext_lazy("Name"), template_name="keeping/_bin_name.html")
    kind = tables.Column(gettext_lazy("Kind"))
    deleted_by = tables.Column(gettext_lazy("Deleted by"), order_by="deleted_by__username")
    deleted_at = TimeColumn(verbose_name=gettext_lazy("When"))
    is_theirs = tables.TemplateColumn(
        verbose_name=gettext_lazy("Actions"), template_name="keeping/_bin_actions.html", orderable=False
    )

    def render_kind(self, value: str) -> Any:
        return _KINDS.get(value) or registry.kind(value).label


def _page(request: Request, template: str, found: QuerySet[BinEntry]) -> HttpResponse:
    found = found.annotate(is_theirs=Exists(entries.theirs(request.user).filter(pk=OuterRef("pk"))))
    context = {
        "listing": listing(request, BinTable, found, ["name", "code"]),
        "days": Retention.current().bin_days,
    }
    return render(request, template, context)


@project_page(Role.DEVELOPER)
def project_bin(request: Request, project: Project) -> HttpResponse:
    return _page(request, "keeping/bin.html", entries.listed().filter(project=project))


def deleted_projects(request: Request) -> HttpResponse:
    found = entries.theirs(request.user).filter(kind=BinEntry.PROJECT)
    return _page(request, "keeping/deleted_projects.html", found)


def _open(request: Request, entry_id: int) -> BinEntry:
    return get_object_or_404(entries.theirs(request.user), pk=entry_id)


def restore(request: Request, entry_id: int) -> HttpResponse:
    entry, error = _open(request, entry_id), ""
    if request.method == "POST":
        try:
            restored = undeleting.restore(request.user, entry)
            messages.success(request, _("%(name)s is restored.") % {"name": entry.name})
            return go_to(request, restored)
        except UserError as refusal:
            error = str(refusal)
    return render(request, "keeping/_restore.html", {"entry": entry, "error": error})


def purge(request: Request, entry_id: int) -> HttpResponse:
    entry = _open(request, entry_id)
    if request.method != "POST":
        return render(request, "keeping/_purge.html", {"entry": entry})
    back = ("deleted_projects",) if entry.kind == BinEntry.PROJECT else ("bin", entry.project.code)
    entries.delete_for_good(request.user, entry)
    messages.success(request, _("%(name)s is deleted for good.") % {"name": entry.name})
    return go_to(request, *back)


@project_page(Role.ADMIN)
def delete_project(request: Request, project: Project) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            deleting.delete_project(request.user, project)
            messages.success(request, _("%(name)s is in the bin.") % {"name": project.name})
            return go_to(request, "deleted_projects")
        except UserError as refusal:
            error = str(refusal)
    return render(request, "keeping/_delete_project.html", {"error": error})
