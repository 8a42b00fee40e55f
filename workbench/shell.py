"""The frame around every page: the project switcher, and the navigation on the left."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from scheduling.models import Job
from workbench.projects import access
from workbench.projects.models import Project, Role, User

# A view, its label and icon, the heading that it starts, and other paths that count as under it.
NAVIGATION = (
    ("project", "Home", "home", "", ()),
    ("datasets", "Data", "database", "", ("uploads",)),
    ("lookups", "Lookup Tables", "list-details", "", ()),
    ("offline_datasets", "Offline Dataset", "sum", "Data Preparation", ()),
    ("tags", "Tags", "tag", "Results", ()),
    ("runs", "Operations", "activity", "Project", ()),
    ("members", "Settings", "settings", "", ("settings", "audit")),
)


@dataclass(frozen=True)
class Item:
    url: str
    label: str
    icon: str
    heading: str
    active: bool


def shell(request: HttpRequest) -> dict[str, Any]:
    user, project = request.user, getattr(request, "project", None)
    if not isinstance(user, User):
        return {}
    context: dict[str, Any] = {"my_projects": access.projects_of(user), "project": project}
    if project and access.has_role(user, project, Role.VISITOR):
        context["navigation"] = lambda: _navigation(request, project)
        context["is_developer"] = lambda: access.has_role(user, project, Role.DEVELOPER)
        context["is_admin"] = lambda: access.has_role(user, project, Role.ADMIN)
    return context


def _navigation(request: HttpRequest, project: Project) -> list[Item]:
    home = project.get_absolute_url()
    section, _, rest = request.path.removeprefix(home).partition("/")
    if section == "jobs" and (
        job := Job.objects.filter(project=project, code=rest.partition("/")[0]).first()
    ):
        section = reverse(job.kind.list_view, args=[project.code]).removeprefix(home).strip("/")
    items = []
    for view, label, icon, heading, others in NAVIGATION:
        url = reverse(view, args=[project.code])
        items.append(Item(url, label, icon, heading, section in (url.removeprefix(home).strip("/"), *others)))
    return items
