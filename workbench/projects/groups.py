"""Groups give their people roles in projects. They are kept as memberships, which `access` reads."""

from collections.abc import Iterable

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit, services
from workbench.projects.models import GroupRole, Project, Role, User


@transaction.atomic
def save(actor: User, group: Group, name: str, people: Iterable[User]) -> Group:
    access.require_administrator(actor)
    if Group.objects.filter(name__iexact=name).exclude(pk=group.pk).exists():
        raise Invalid([Finding(("name",), _("Another group has this name."))])
    if group.name != name:
        said = f"Renamed the group {group.name} to {name}" if group.pk else f"Made the group {name}"
        audit.record(actor, None, said)
    group.name = name
    group.save()
    before, after = set(User.objects.filter(groups=group)), set(people)
    # Those who join come first, since one of them may be a project's next admin.
    for user in (*after - before, *before - after):
        set_groups(actor, user, set(user.groups.all()) ^ {group})
    return group


@transaction.atomic
def set_groups(actor: User, user: User, groups: Iterable[Group]) -> None:
    access.require_administrator(actor)
    wanted = set(groups)
    for group in wanted ^ set(user.groups.all()):
        said = "Added {} to the group {}" if group in wanted else "Took {} out of the group {}"
        audit.record(actor, None, said.format(user.username, group.name))
    user.groups.set(wanted)
    _follow(actor, user)


@transaction.atomic
def set_role(actor: User, group: Group, project: Project, role: Role | None) -> None:
    access.require_administrator(actor)
    GroupRole.objects.filter(group=group, project=project.home).delete()
    if role:
        GroupRole.objects.create(group=group, project=project.home, role=role)
    said = f"Made the group {group.name} {role}" if role else f"Removed the group {group.name}"
    audit.record(actor, project.home, said)
    for user in User.objects.filter(groups=group):
        _follow(actor, user)


@transaction.atomic
def delete(actor: User, group: Group) -> None:
    save(actor, group, group.name, [])
    audit.record(actor, None, f"Deleted the group {group.name}")
    group.delete()


def catch_up(actor: User, project: Project) -> None:
    """For a project that is back from the bin, where its members have not followed their groups."""
    members = project.memberships.filter(by_group=True).values("user")
    in_groups = Q(groups__in=project.group_roles.values("group"))
    for user in User.objects.filter(in_groups | Q(pk__in=members)).distinct():
        if _lags(project, user, role := services.role_by_groups(project, user)):
            services.store_role(actor, project, user, role, by_group=True)


def _follow(actor: User, user: User) -> None:
    reached = Q(group_roles__group__user=user) | Q(memberships__user=user, memberships__by_group=True)
    for project in Project.objects.filter(reached, production=None).distinct():
        if _lags(project, user, role := services.role_by_groups(project, user)):
            try:
                services.set_role(actor, project, user, role, by_group=True)
            except UserError as error:
                raise UserError(f"{project}: {error}") from None


def _lags(project: Project, user: User, role: Role | None) -> bool:
    """A role that was given by name stays as it is."""
    held = project.memberships.filter(user=user).first()
    return held is None or (held.by_group and held.role != role)
