"""The frame around every page: the project switcher, and the navigation on the left."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.alerts import notices, pulses
from scheduling.models import Job
from workbench.projects import access, inbox
from workbench.projects.models import Project, Role, User
from workbench.projects.pages import LAST_PROJECT
from workbench.ui.words import Words

# A view, its label and icon, the heading that it starts, and other paths that count as under it.
NAVIGATION = (
    ("project", _("Home"), "home", "", ()),
    ("datasets", _("Data"), "database", "", ("uploads", "exports", "logical-tables")),
    ("syncs", _("Sync & Delivery"), "transfer", "", ("deliveries",)),
    ("folder_loads", _("Folder Loads"), "folder-down", "", ()),
    ("lookups", _("Lookup Tables"), "list-details", "", ()),
    ("offline_datasets", _("Offline Dataset"), "sum", _("Data Preparation"), ()),
    ("canvases", _("Smart ETL"), "schema", "", ()),
    ("sql_nodes", "SQL", "sql", "", ("sql-templates", "sql-functions", "sql-resources")),
    ("workflows", _("Workflows"), "git-fork", "", ()),
    ("tags", _("Tags"), "tag", _("Results"), ("entity-types",)),
    ("audiences", _("Audiences"), "users", "", ("entities",)),
    ("runs", _("Operations"), "activity", _("Project"), ("operations", "runs", "backfills", "late-data")),
    ("releases", _("Releases"), "rocket", "", ("reviews",)),
    ("calendars", _("Calendars"), "calendar", "", ()),
    ("parameters", _("Global Parameters"), "variable", "", ()),
    ("members", _("Settings"), "settings", "", ("standards", "settings", "audit", "bin")),
)
SITE_WIDE = ("calendars", "parameters")


@dataclass(frozen=True)
class Item:
    url: str
    label: Words
    icon: str
    heading: Words
    active: bool


def shell(request: HttpRequest) -> dict[str, Any]:
    """Every table cell that is a template calls this too, so it asks the database nothing itself."""
    user, project = getattr(request, "user", None), getattr(request, "project", None)
    if not isinstance(user, User):
        return {}
    role: Role | None = getattr(request, "role", None)
    shown = cache(lambda: project or _come_from(request, user))
    return {
        "shown_project": shown,
        "my_projects": SimpleLazyObject(lambda: access.projects_of(user).filter(production=None)),
        "project": project,
        "is_member": role is not None,
        "is_developer": role in Role.DEVELOPER.and_above(),
        "publish_label": gettext("Submit")
        if project and project.is_development
        else gettext("Save and Publish"),
        "is_admin": role is Role.ADMIN,
        "navigation": lambda: (
            _navigation(request, around) if (role or not project) and (around := shown()) else []
        ),
        "unread_alerts": lambda: notices.unread(user).count(),
        "unread_messages": lambda: inbox.unread(user).count(),
        "other_environment": lambda: _in_twin(request, project) if project else "",
        "silent": lambda: {source: pulses.is_silent(source) for source in ("beat", "worker")},
    }


def _come_from(request: HttpRequest, user: User) -> Project | None:
    if request.path.split("/")[1] not in SITE_WIDE:
        return None
    mine = access.projects_of(user)
    return mine.filter(code=request.COOKIES.get(LAST_PROJECT)).first() or mine.first()


def _in_twin(request: HttpRequest, project: Project) -> str:
    """The page of the same job in the other environment, or else the same list."""
    assert project.twin
    code = request.resolver_match.kwargs.get("code") if request.resolver_match else None
    if same := project.twin.jobs.filter(code=code).first() or project.twin.datasets.filter(code=code).first():
        return same.get_absolute_url()
    here = next((item.url for item in _navigation(request, project) if item.active), "")
    return project.twin.get_absolute_url() + here.removeprefix(project.get_absolute_url())


def _navigation(request: HttpRequest, project: Project) -> list[Item]:
    home = project.get_absolute_url()
    section, _, rest = request.path.removeprefix(home).lstrip("/").partition("/")
    if section == "jobs" and (
        job := Job.objects.filter(project=project, code=rest.partition("/")[0]).first()
    ):
        section = reverse(job.kind.list_view, args=[project.code]).removeprefix(home).strip("/")
    items = []
    for view, label, icon, heading, others in NAVIGATION:
        url = reverse(view, args=[] if view in SITE_WIDE else [project.code])
        items.append(Item(url, label, icon, heading, section in (url.removeprefix(home).strip("/"), *others)))
    return items
