"""The tables that someone could request."""

import django_tables2 as tables
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from workbench.catalog import discovery, reading
from workbench.catalog.models import Dataset
from workbench.projects.access import Action
from workbench.projects.pages import Request
from workbench.projects.permissions.views import page
from workbench.projects.permissions.wants import Want, request_url
from workbench.ui.lists import NameColumn, listing


class RequestableTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    project = tables.Column(verbose_name=_("Project"), order_by="project__name")
    description = tables.Column(verbose_name=_("Description"), orderable=False)
    owner = tables.Column(verbose_name=_("Owner"), order_by="owner__username")
    ask = tables.Column(_("Permission"), accessor="pk", orderable=False)

    def render_ask(self, record: Dataset) -> str:
        return render_to_string("permissions/_button.html", {"url": request_url([Want(record, Action.READ)])})


def available(request: Request) -> HttpResponse:
    found = discovery.known(request.user).exclude(pk__in=reading.readable(request.user))
    search = ["name", "code", "description", "project__name"]
    return page(request, "available", listing(request, RequestableTable, found.order_by("name"), search))
