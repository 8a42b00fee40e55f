"""Who may do what. This is the only module that imports guardian."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from guardian import shortcuts
from guardian.models import UserObjectPermission

from workbench.engine.errors import UserError
from workbench.projects import audit
from workbench.projects.models import Asset, Membership, Project, Role, User

A = TypeVar("A", bound=Asset)


class NotFound(UserError, Http404):
    """It does not exist, or the user may not know that it does."""


class Forbidden(UserError, PermissionDenied):
    pass


class Action(StrEnum):
    VIEW = "view"
    READ = "read"
    WRITE = "write"
    OWN = "own"


_LEAST_ROLE = {
    Action.VIEW: Role.VISITOR,
    Action.READ: Role.DEVELOPER,
    Action.WRITE: Role.DEVELOPER,
    Action.OWN: Role.ADMIN,
}


def people() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_service=False).order_by("username")


def projects_of(user: User, role: Role = Role.VISITOR) -> QuerySet[Project]:
    if not user.is_active:
        return Project.objects.none()
    if user.is_superuser:
        return Project.objects.all()
    memberships = Membership.objects.filter(user=user, role__in=role.and_above())
    return Project.objects.filter(pk__in=memberships.values("project"))


def role_in(user: User, project: Project) -> Role | None:
    if not user.is_active:
        return None
    if user.is_superuser:
        return Role.ADMIN
    membership = project.memberships.filter(user=user).first()
    return Role(membership.role) if membership else None


def require_role(user: User, project: Project, role: Role) -> None:
    held = role_in(user, project)
    if held is None:
        raise NotFound(f"There is no project “{project.code}” of which {user.username} is a member.")
    if held not in role.and_above():
        raise Forbidden(f"{user.username} needs the role {role} in the project {project.code} for this.")


def require_administrator(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden("Only a site administrator may do this.")


def restrict(assets: QuerySet[A], user: User, action: Action) -> QuerySet[A]:
    if not user.is_active:
        return assets.none()
    if user.is_superuser:
        return assets
    model = assets.model
    grants = [_codename(model, held) for held in model.actions if _implies(Action(held), action)]
    granted = shortcuts.get_objects_for_user(
        user,
        grants,
        model._meta.concrete_model,
        any_perm=True,
        with_superuser=False,
        accept_global_perms=False,
    )
    allowed = Q(pk__in=granted.values("pk"))
    if user.is_service:
        return assets.filter(allowed | Q(project__service_account=user))
    by_role = Q(project__in=projects_of(user, _LEAST_ROLE[action]))
    if action is not Action.VIEW:
        by_role &= model.shared_with_roles
    return assets.filter(allowed | by_role | Q(owner=user, project__in=projects_of(user, Role.DEVELOPER)))


def can(user: User, action: Action, asset: Asset) -> bool:
    return restrict(type(asset)._base_manager.filter(pk=asset.pk), user, action).exists()


def abilities(user: User, asset: Asset) -> dict[str, bool]:
    return {action: can(user, Action(action), asset) for action in asset.actions}


def require(user: User, action: Action, asset: Asset) -> None:
    if not can(user, action, asset):
        noun = asset._meta.verbose_name
        who = str(user) if user.is_service else user.username
        raise Forbidden(
            f"{who} has no “{action}” permission on the {noun} {asset}. "
            f"Its owner, {asset.owner}, can grant it."
        )


def find(assets: QuerySet[A], user: User, project_code: str, code: str, action: Action = Action.VIEW) -> A:
    visible = restrict(assets.select_related("project", "owner"), user, Action.VIEW)
    asset = visible.filter(project__code=project_code, code=code).first()
    if asset is None:
        raise NotFound(f"There is no {assets.model._meta.verbose_name} {project_code}.{code}.")
    if action is not Action.VIEW:
        require(user, action, asset)
    return asset


def grants_on(asset: Asset) -> list[tuple[User, Action]]:
    held = _stored_grants(asset).select_related("user", "permission").order_by("user__username", "pk")
    return [(grant.user, Action(grant.permission.codename.partition("_")[0])) for grant in held]


def grant(actor: User, asset: Asset, user: User, action: Action) -> None:
    require(actor, Action.OWN, asset)
    shortcuts.assign_perm(_codename(type(asset), action), user, asset)
    audit.record(actor, asset.project, f"Granted {action} on {asset} to {user.username}")


def revoke(actor: User, asset: Asset, user: User, action: Action) -> None:
    require(actor, Action.OWN, asset)
    _stored_grants(asset).filter(user=user, permission__codename=_codename(type(asset), action)).delete()
    audit.record(actor, asset.project, f"Revoked {action} on {asset} from {user.username}")


def clear_grants(asset: Asset, actions: Iterable[str]) -> None:
    codenames = [_codename(type(asset), action) for action in actions]
    _stored_grants(asset).filter(permission__codename__in=codenames).delete()


def _stored_grants(asset: Asset) -> QuerySet[UserObjectPermission]:
    content_type = ContentType.objects.get_for_model(asset)
    return UserObjectPermission.objects.filter(content_type=content_type, object_pk=asset.pk)


def _codename(model: type[Asset], action: str) -> str:
    assert model._meta.concrete_model is not None
    return f"{action}_{model._meta.concrete_model._meta.model_name}"


def _implies(held: Action, wanted: Action) -> bool:
    return held in (wanted, Action.OWN) or wanted is Action.VIEW
