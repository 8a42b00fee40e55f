from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group
from django.http import HttpRequest
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from etl.connections.models import Connection
from scheduling.calendars.models import CustomCalendar
from scheduling.compute.models import ComputeSource
from scheduling.models import Run
from workbench.administration import grants, groups, invitations, operation, projects, shared, users
from workbench.projects import access
from workbench.projects.models import AuditEntry, Project, User
from workbench.shell import Item
from workbench.signin.models import Invitation

# A view, its label and icon, and the heading that it starts.
NAVIGATION = (
    ("index", _("Workers and queues"), "cpu", _("Operation")),
    ("scheduling_run_changelist", _("Runs"), "activity", ""),
    ("storage", _("Storage"), "database", ""),
    ("projects_user_changelist", _("Users"), "user", _("People")),
    ("auth_group_changelist", _("Groups"), "users", ""),
    ("signin_invitation_changelist", _("Invitations"), "mail", ""),
    ("guardian_userobjectpermission_changelist", _("Grants"), "key", ""),
    ("projects_project_changelist", _("Projects"), "folder", _("Site")),
    ("connections_connection_changelist", _("Connections"), "plug", ""),
    ("compute_computesource_changelist", _("Compute Sources"), "plug-connected", ""),
    ("calendars_customcalendar_changelist", _("Calendars"), "calendar", ""),
    ("settings", _("Settings"), "settings", ""),
    ("projects_auditentry_changelist", _("Audit trail"), "history", ""),
)


class Site(admin.AdminSite):
    """It has only the routes that are listed. Signing in and out are the site's own."""

    empty_value_display = "—"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @never_cache
        def guarded(request: Any, **keys: Any) -> Any:
            access.require_administrator(request.user)
            request.administration = self.each_context(request)
            return view(request, **keys)

        return guarded

    def get_urls(self) -> list[Any]:
        own = [
            path("", self.admin_view(operation.workers), name="index"),
            path("storage/", self.admin_view(operation.storage), name="storage"),
            path("settings/", self.admin_view(shared.settings_page), name="settings"),
        ]
        return own + [route for listed in self._registry.values() for route in listed.urls]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        urls = [reverse(f"admin:{view}") for view, *_rest in NAVIGATION]
        here = max((url for url in urls if request.path.startswith(url)), key=len)
        items = [
            Item(url, str(label), icon, str(heading), url == here)
            for url, (_view, label, icon, heading) in zip(urls, NAVIGATION, strict=True)
        ]
        return {"navigation": items, "section": next(item for item in items if item.active)}


site = Site()
site.disable_action("delete_selected")
site.register(Run, operation.Runs)
site.register(User, users.Users)
site.register(Group, groups.Groups)
site.register(Invitation, invitations.Invitations)
site.register(access.stored_grants().model, grants.Grants)
site.register(Project, projects.Projects)
site.register(Connection, shared.Connections)
site.register(ComputeSource, shared.ComputeSources)
site.register(CustomCalendar, shared.Calendars)
site.register(AuditEntry, projects.AuditTrail)
