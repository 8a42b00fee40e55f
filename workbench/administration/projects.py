from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from workbench.administration.filters import Actors, Period
from workbench.administration.lists import Listed, link, link_to_user
from workbench.projects.models import AuditEntry, Project, Role


class Projects(Listed):
    slug = "projects"
    about = _("A project's name opens its settings.")
    new = (_("New project"), "project_new")
    list_display = ["project", "admins", "members", "job_count", "timezone"]
    search_fields = ["name", "code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        found = super().get_queryset(request).annotate(job_count=Count("jobs")).order_by("name", "code")
        return found.prefetch_related("memberships__user")

    @admin.display(description=_("Name"), ordering="name")
    def project(self, project: Project) -> str:
        return link(project, reverse("project_settings", args=[project.code]), project.code)

    @admin.display(description=_("Admins"))
    def admins(self, project: Project) -> str:
        users = (each.user for each in project.memberships.all() if each.role == Role.ADMIN)
        return ", ".join(str(user) for user in users if user.is_active)

    @admin.display(description=_("Members"))
    def members(self, project: Project) -> str:
        url, count = reverse("members", args=[project.code]), len(project.memberships.all())
        return format_html('<a href="{}">{}</a>', url, count)

    @admin.display(description=_("Jobs"), ordering="job_count")
    def job_count(self, project: Any) -> int:
        return project.job_count


class AuditTrail(Listed):
    slug = "audit"
    about = _("Who did what, in every project and on the site itself. Nobody can change it here.")
    list_display = ["when", "who", "where", "what"]
    list_filter = [Period, "project", ("actor", Actors)]
    list_select_related = ["project", "actor"]
    search_fields = ["action", "actor__username"]

    @admin.display(description=_("When (UTC)"), ordering="at")
    def when(self, entry: AuditEntry) -> object:
        return entry.at

    @admin.display(description=_("Who"), ordering="actor__username")
    def who(self, entry: AuditEntry) -> str:
        return link_to_user(entry.actor)

    @admin.display(description=_("Project"), ordering="project__code")
    def where(self, entry: AuditEntry) -> str:
        project = entry.project
        return "" if project is None else project.name if project.binned else project.code

    @admin.display(description=_("What"))
    def what(self, entry: AuditEntry) -> str:
        return entry.action
