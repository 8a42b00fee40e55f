"""What all projects share. Each is changed on its own page, to which these lead."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import connection as database
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.connections import managing
from etl.connections.models import Connection
from scheduling.calendars.models import CustomCalendar
from scheduling.compute import managing as computing
from scheduling.compute.models import ComputeSource
from workbench.administration.lists import Listed, each_of, link, page
from workbench.projects.models import SiteSettings
from workbench.projects.pages import Request


def settings_page(request: Request) -> HttpResponse:
    """An address that can hold a password is shown by its kind or its host alone."""
    is_embedded = settings.CELERY_BROKER_URL == settings.EMBEDDED_BROKER
    logging: dict[str, Any] = settings.LOGGING
    installation = {
        "HOME": settings.HOME,
        "SITE_URL": settings.SITE_URL,
        "HOSTS": ", ".join(dict.fromkeys(settings.ALLOWED_HOSTS)),
        "PROXY": settings.PROXY,
        "DATABASE_URL": database.display_name,
        "BROKER_URL": gettext("A folder in the home") if is_embedded else "Redis",
        "EMAIL_URL": settings.EMAIL_HOST,
        "EMAIL_FROM": settings.DEFAULT_FROM_EMAIL,
        "OIDC_ISSUER": settings.OIDC_ISSUER,
        "OIDC_CLIENT_ID": settings.OIDC_RP_CLIENT_ID,
        "OIDC_CLIENT_SECRET": settings.OIDC_RP_CLIENT_SECRET and gettext("Hidden"),
        "OIDC_NAME": settings.OIDC_NAME,
        "OIDC_CREATE_USERS": gettext("On") if settings.OIDC_CREATE_USER else gettext("Off"),
        "METRICS_TOKEN": settings.METRICS_TOKEN and gettext("Hidden"),
        "LOG_FORMAT": logging["handlers"]["stderr"]["formatter"],
        "LOG_LEVEL": logging["loggers"]["workbench"]["level"].lower(),
        "DEBUG": gettext("On") if settings.DEBUG else gettext("Off"),
    }
    limits = {
        name.removeprefix("TAGLOOM_"): (filesizeformat if name.endswith("_BYTES") else intcomma)(number)
        for name, number in sorted(settings.COUNTS.items())
    }
    parts = [(gettext("Installation"), installation), (gettext("Limits"), limits)]
    return page(request, "settings", parts=parts, stored=SiteSettings.current())


class Connections(Listed):
    slug = "connections"
    new = (_("New connection"), "connection_new")
    list_display = ["connection", "kind", "server", "use"]
    search_fields = ["name", "code", "host", "database"]
    actions = ["test"]

    @admin.display(description=_("Name"), ordering="name")
    def connection(self, connection: Connection) -> str:
        return link(connection, connection.get_absolute_url(), connection.code)

    @admin.display(description=_("Kind"), ordering="engine")
    def kind(self, connection: Connection) -> str:
        return connection.get_engine_display()

    @admin.display(description=_("Database"), ordering="host")
    def server(self, connection: Connection) -> str:
        return f"{connection.host}:{connection.port}/{connection.database}"

    @admin.display(description=_("Use"), ordering="writable")
    def use(self, connection: Connection) -> str:
        return gettext("Reading and deliveries") if connection.writable else gettext("Read-only")

    @admin.action(description=_("Test"))
    def test(self, request: Request, selected: QuerySet[Connection]) -> None:
        each_of(request, selected, lambda each: f"{each}: {managing.test(request.user, each)}")


class ComputeSources(Listed):
    slug = "compute-sources"
    about = _("Spark clusters, and the projects that run on them.")
    new = (_("New compute source"), "compute_source_new")
    list_display = ["source", "server", "projects"]
    search_fields = ["name", "code", "address"]
    actions = ["test"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ComputeSource]:
        return ComputeSource.objects.prefetch_related("bindings__project")

    @admin.display(description=_("Name"), ordering="name")
    def source(self, source: ComputeSource) -> str:
        return link(source, source.get_absolute_url(), source.code)

    @admin.display(description=_("Address"), ordering="address")
    def server(self, source: ComputeSource) -> str:
        return source.address

    @admin.display(description=_("Projects"))
    def projects(self, source: ComputeSource) -> str:
        return source.project_names

    @admin.action(description=_("Test"))
    def test(self, request: Request, selected: QuerySet[ComputeSource]) -> None:
        each_of(request, selected, lambda each: f"{each}: {computing.test(request.user, each)}")


class Calendars(Listed):
    slug = "calendars"
    about = _("The site's own calendars. Those of countries are built in.")
    new = (_("New calendar"), "calendar_new")
    list_display = ["calendar", "covers", "changed_by"]
    list_select_related = ["saved_by"]
    search_fields = ["name", "code"]
    ordering = ["name"]

    @admin.display(description=_("Name"), ordering="name")
    def calendar(self, calendar: CustomCalendar) -> str:
        return link(calendar.name, calendar.get_absolute_url(), calendar.code)

    @admin.display(description=_("Covers"), ordering="last_day")
    def covers(self, calendar: CustomCalendar) -> str:
        return f"{calendar.first_day} – {calendar.last_day}"

    @admin.display(description=_("Last changed by"), ordering="saved_at")
    def changed_by(self, calendar: CustomCalendar) -> object:
        return calendar.saved_by
