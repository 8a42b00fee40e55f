"""The administrators' pages."""

from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import urlencode
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from etl.connections import managing
from etl.connections.drivers import connect
from etl.connections.forms import ConnectionForm, GrantForm
from etl.connections.models import Connection, TableGrant
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.ui.budgets import preview_budget
from workbench.ui.htmx import go_to
from workbench.ui.lists import NameColumn, listing

SHOWN_TABLES = 500


class ConnectionTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    engine = tables.Column(_("Kind"))
    host = tables.Column(verbose_name=_("Host"))
    database = tables.Column(verbose_name=_("Database"))
    zone = tables.Column(verbose_name=_("Zone"))
    writable = tables.Column(pgettext_lazy("purpose", "Use"))

    def render_writable(self, value: bool) -> str:
        return gettext("Reading and deliveries") if value else gettext("Read-only")


class GrantTable(tables.Table):
    project = tables.Column(verbose_name=_("Project"), order_by="project__name")
    right = tables.Column(pgettext_lazy("right", "May"))
    table = tables.Column(_("Table or schema"), empty_values=(), order_by=("schema", "table"))
    revoke = tables.TemplateColumn(
        verbose_name=_("Revoke"), template_name="connections/_revoke.html", orderable=False
    )

    def render_table(self, record: TableGrant) -> str:
        return str(record)


def _open(request: Request, code: str) -> Connection:
    access.require_administrator(request.user)
    return get_object_or_404(Connection, code=code)


def connection_list(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    found = listing(request, ConnectionTable, Connection.objects.all(), ["name", "code", "host", "database"])
    return render(request, "connections/list.html", {"listing": found})


@sensitive_post_parameters("password")
def edit(request: Request, code: str = "") -> HttpResponse:
    access.require_administrator(request.user)
    stored = _open(request, code) if code else None
    form = ConnectionForm(request.POST or None, stored)
    if form.is_valid():
        with form.catching():
            saved = managing.save(request.user, stored or Connection(), **form.cleaned_data)
            messages.success(request, gettext("The connection is saved."))
            return redirect(saved)
    return render(request, "connections/edit.html", {"form": form, "connection": stored})


def connection_page(request: Request, code: str) -> HttpResponse:
    connection = _open(request, code)
    context = _browsed(request, connection)
    form = GrantForm(request.POST or None)
    form.offer("tables", ((name, name) for name, _ in context.get("tables", [])))
    if "schema" in context and form.is_valid():
        with form.catching():
            managing.grant(request.user, connection, schema=context["schema"], **form.cleaned_data)
            messages.success(
                request, gettext("{project} has the grant.").format(project=form.cleaned_data["project"])
            )
            return redirect(f"{request.path}?{urlencode({'schema': context['schema']})}")
    grants = connection.grants.select_related("project")
    context["listing"] = listing(request, GrantTable, grants, ["project__name", "schema", "table"])
    return render(request, "connections/connection.html", context | {"connection": connection, "form": form})


def _browsed(request: Request, connection: Connection) -> dict[str, Any]:
    try:
        with connect(connection, preview_budget()) as session:
            if not (schemas := session.schemas()):
                return {"trouble": gettext("The connection's account may not see any schema.")}
            wanted = (request.GET.get("schema"), connection.database, "public", schemas[0])
            schema = next(name for name in wanted if name in schemas)
            word = request.GET.get("find", "").strip().casefold()
            found = [each for each in session.tables(schema).items() if word in " ".join(each).casefold()]
    except UserError as error:
        return {"trouble": str(error)}
    return {
        "schemas": schemas,
        "schema": schema,
        "tables": found[:SHOWN_TABLES],
        "more": found[SHOWN_TABLES:],
    }


def columns(request: Request, code: str) -> HttpResponse:
    connection, table = _open(request, code), None
    try:
        with connect(connection, preview_budget()) as session:
            table = session.describe(request.GET.get("schema", ""), request.GET.get("table", ""))
        error = "" if table else gettext("There is no such table any more.")
    except UserError as refusal:
        error = str(refusal)
    context = {"table": table, "columns": table and list(table.columns.values()), "error": error}
    return render(request, "connections/_columns.html", context)


@require_POST
def test(request: Request, code: str) -> HttpResponse:
    connection = _open(request, code)
    try:
        messages.success(request, managing.test(request.user, connection))
    except UserError as error:
        messages.error(request, str(error))
    return redirect(connection)


@require_POST
def revoke(request: Request, code: str, pk: int) -> HttpResponse:
    connection = _open(request, code)
    managing.revoke(request.user, get_object_or_404(connection.grants, pk=pk))
    messages.success(request, gettext("The grant is revoked. Jobs that need it fail from their next run."))
    return redirect(connection)


def delete(request: Request, code: str) -> HttpResponse:
    connection, error = _open(request, code), ""
    if request.method == "POST":
        try:
            managing.delete(request.user, connection)
            return go_to(request, "connections")
        except UserError as refusal:
            error = str(refusal)
    context = {"connection": connection, "jobs": managing.users_of(connection), "error": error}
    return render(request, "connections/_delete.html", context)


urlpatterns = [
    path("", connection_list, name="connections"),
    path("new-connection/", edit, name="connection_new"),
    path("<code>/", connection_page, name="connection"),
    path("<code>/edit/", edit, name="connection_edit"),
    path("<code>/columns/", columns, name="connection_columns"),
    path("<code>/test/", test, name="connection_test"),
    path("<code>/grants/<int:pk>/revoke/", revoke, name="connection_revoke"),
    path("<code>/delete/", delete, name="connection_delete"),
]
