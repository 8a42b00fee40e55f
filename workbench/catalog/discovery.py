"""Tables that people can know of and ask for, though they may not read them."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from workbench.catalog.models import Dataset
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.projects.permissions.wants import Want, request_url


@transaction.atomic
def set_discoverable(user: User, dataset: Dataset, discoverable: bool) -> None:
    access.require(user, Action.OWN, dataset)
    if (
        Dataset.objects.filter(pk=dataset.pk)
        .exclude(discoverable=discoverable)
        .update(discoverable=discoverable)
    ):
        audit.record(user, dataset.project, f"Made {dataset} {'' if discoverable else 'un'}discoverable")


def known(user: User) -> QuerySet[Dataset]:
    """Those whose name, description and fields they may see."""
    found = Dataset.objects.select_related("project", "owner")
    visible = access.restrict(Dataset.objects.all(), user, Action.VIEW).values("pk")
    return found.filter(Q(pk__in=visible) | Q(discoverable=True)) if user.is_active else found.none()


def usable(user: User) -> QuerySet[Dataset]:
    """Those that they may read, in full or in part."""
    return access.restrict(Dataset.objects.select_related("project"), user, Action.READ, in_part=True)


def locked(user: User) -> QuerySet[Dataset]:
    """The discoverable ones of which they may read nothing."""
    return Dataset.objects.filter(discoverable=True).exclude(pk__in=usable(user)).select_related("project")


def reading_request(user: User, dataset: Dataset, project: Project | None = None) -> str:
    """The dialog that asks for it, also for the account that runs the jobs of `project`."""
    accounts = [user, project.home.service_account] if project else [user]
    is_own = project and project.home.pk == dataset.project_id
    return request_url([Want(dataset, Action.READ, [user] if is_own else accounts)])


def on_offer(user: User, project: Project | None = None) -> list[tuple[Dataset, str]]:
    """For a source picker: what they can read, and then what is locked, each with its `reading_request`."""
    order = ("project__name", "name")
    return [
        *((each, "") for each in usable(user).order_by(*order)),
        *((each, reading_request(user, each, project)) for each in locked(user).order_by(*order)),
    ]


def for_completion(user: User, project: Project) -> list[dict[str, Any]]:
    """What is on offer, as a SQL editor takes it: the project's own tables first, and the locked last."""
    tables: list[dict[str, Any]] = [
        {"name": each.reference_from(project), "title": each.name, "fields": each.schema, "requestUrl": url}
        for each, url in on_offer(user, project)
    ]
    return sorted(tables, key=lambda table: (bool(table["requestUrl"]), "." in table["name"], table["name"]))
