"""Who may use another project's function: those who may view it, or everyone if its project says so."""

from collections.abc import Iterable, Iterator, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from scheduling.definitions import JobDefinition
from scheduling.functions.definition import KIND
from scheduling.models import Job
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import Project, Role, User


def called_by(definition: JobDefinition) -> list[Job]:
    return [pin.job for _, pin in sorted(definition.pins.items()) if pin.job.kind_name == KIND]


def lacking(function: Job, project: Project, accounts: Iterable[User]) -> list[User]:
    """Those of them, and the project's service account, who may not use it there."""
    home = function.project.home
    if home == project.home or not home.authenticates_functions:
        return []
    everyone = dict.fromkeys([*accounts, project.home.service_account])
    return [user for user in everyone if not access.can(user, Action.VIEW, function)]


def refusal(function: Job, user: User) -> str:
    who = str(user) if user.is_service else user.username
    return gettext(
        "{who} may not use the function {function}. Its owner, {owner}, can grant “view” on it."
    ).format(who=who, function=function, owner=function.owner)


def refusals(
    definition: JobDefinition, project: Project, accounts: Sequence[User]
) -> Iterator[tuple[str, str]]:
    """Each name that may not be called, and why. What a function calls in turn, its project answers for."""
    for name, pin in definition.pins.items():
        if pin.job.kind_name == KIND:
            yield from ((name, refusal(pin.job, user)) for user in lacking(pin.job, project, accounts))
            inner = refusals(pin.definition, pin.job.project, [])
            yield from ((called, why) for _, why in inner for called in (name, str(pin.job)))


def require_usable(definition: JobDefinition, project: Project, accounts: Sequence[User]) -> None:
    for _, why in refusals(definition, project, accounts):
        raise access.Forbidden(why)


def usable(user: User, project: Project) -> QuerySet[Job]:
    """Of a Dev-Prod project, others are offered production's."""
    published = Job.objects.filter(kind_name=KIND, published__isnull=False)
    others = published.filter(project__production=None).exclude(project=project.home)
    granted = access.restrict(published.filter(Q(project=project) | Q(pk__in=others)), user, Action.VIEW)
    open_to_all = others.filter(project__authenticates_functions=False)
    return published.filter(Q(pk__in=granted) | Q(pk__in=open_to_all)).select_related("project", "published")


@transaction.atomic
def set_authentication(user: User, project: Project, is_on: bool) -> None:
    access.require_role(user, project.home, Role.ADMIN)
    Project.objects.filter(pk=project.home.pk).update(authenticates_functions=is_on)
    audit.record(user, project.home, f"Turned authentication for its functions {'on' if is_on else 'off'}")
