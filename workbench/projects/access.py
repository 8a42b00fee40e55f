"""Who may do what. This is the only module that imports guardian."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.functions import Cast
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext
from guardian import shortcuts
from guardian.models import UserObjectPermission

from workbench.engine.errors import UserError
from workbench.projects import audit
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import Asset, Grantable, GrantTerms, Membership, Project, Role, User
from workbench.ui.words import term

A = TypeVar("A", bound=Asset)
G = TypeVar("G", bound=Grantable)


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


@dataclass(frozen=True)
class Grant:
    user: User
    asset: Any
    action: Action
    limits: Limits
    expires_at: datetime | None

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


def people() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_service=False).order_by("username")


def projects_of(user: User, role: Role = Role.VISITOR) -> QuerySet[Project]:
    if not user.is_active:
        return Project.objects.none()
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(pk__in=_held_in(user, role))


def _held_in(user: User, role: Role) -> QuerySet[Membership, Any]:
    return Membership.objects.filter(user=user, role__in=role.and_above()).values("project")


_known = ContextVar[tuple[int, int, Role] | None]("known_role", default=None)


@contextmanager
def knowing(user: User, project: Project, role: Role | None) -> Iterator[None]:
    """For a page that changes nothing, and has just read its assets: what the role settles takes no query."""
    token = _known.set((user.pk, project.pk, role) if role and not user.is_service else None)
    try:
        yield
    finally:
        _known.reset(token)


def _known_role(user: User, project_id: int) -> Role | None:
    known = _known.get()
    return known[2] if known and known[:2] == (user.pk, project_id) else None


def role_in(user: User, project: Project) -> Role | None:
    if known := _known_role(user, project.pk):
        return known
    if not user.is_active:
        return None
    if user.is_superuser:
        return Role.ADMIN
    membership = project.memberships.filter(user=user).first()
    return Role(membership.role) if membership else None


def require_role(user: User, project: Project, role: Role) -> None:
    held = role_in(user, project)
    if held is None:
        raise NotFound(
            gettext("There is no project “{code}” of which {username} is a member.").format(
                code=project.code, username=user.username
            )
        )
    if held not in role.and_above():
        raise Forbidden(
            gettext("{username} needs the role {role} in the project {code} for this.").format(
                username=user.username, role=term(role), code=project.code
            )
        )


def require_administrator(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden(gettext("Only a site administrator may do this."))


def restrict(assets: QuerySet[G], user: User, action: Action, *, in_part: bool = False) -> QuerySet[G]:
    """To read is to read all of it. `in_part` lets in those whose grant has limits, which then apply."""
    if not user.is_active:
        return assets.none()
    if user.is_superuser:
        return assets
    model = assets.model
    codenames = [_codename(model, held) for held in model.actions if _implies(Action(held), action)]
    granted = _in_force(_grants_of_kind(model)).filter(user=user, permission__codename__in=codenames)
    if action is Action.READ and not in_part:
        granted = granted.filter(terms__limits__isnull=True)
    allowed = Q(pk__in=granted.values_list(Cast("object_pk", BigIntegerField())))
    if not issubclass(model, Asset):
        return assets.none() if action is Action.OWN else assets.filter(allowed | model.open_to_all)
    if user.is_service:
        return assets.filter(allowed | Q(project__service_account=user))
    by_role = Q(project__in=_held_in(user, _LEAST_ROLE[action]))
    if action is Action.VIEW:
        return assets.filter(allowed | by_role)
    as_owner = Q(owner=user, project__in=_held_in(user, Role.DEVELOPER))
    return assets.filter(allowed | by_role & model.shared_with_roles | as_owner)


def can(user: User, action: Action, asset: Grantable, *, in_part: bool = False) -> bool:
    if serves(user, asset) or _settled_by_role(user, action, asset):
        return True
    return restrict(type(asset)._base_manager.filter(pk=asset.pk), user, action, in_part=in_part).exists()


def _settled_by_role(user: User, action: Action, asset: Grantable) -> bool:
    return (
        isinstance(asset, Asset)
        and asset.pk is not None
        and _known_role(user, asset.project_id) in _LEAST_ROLE[action].and_above()
        and (action is Action.VIEW or asset.is_shared_with_roles)
    )


def serves(user: User, asset: Grantable) -> bool:
    """A project's service account may do anything in it, which takes no query to tell."""
    project = getattr(user, "served_project", None) if user.is_service and user.is_active else None
    return bool(project and asset.pk and isinstance(asset, Asset) and asset.project_id == project.pk)


def abilities(user: User, asset: Asset) -> dict[str, bool]:
    return {action: can(user, Action(action), asset) for action in asset.actions}


def require(user: User, action: Action, asset: Grantable) -> None:
    if not can(user, action, asset):
        raise refusal(user, action, asset)


def refusal(user: User, action: Action, asset: Grantable) -> Forbidden:
    if not (held := grant_to(user, asset, action)):
        said = gettext("{who} has no “{action}” permission on the {noun} {asset}. {granter} can grant it.")
    elif held.has_expired:
        said = gettext(
            "The grant of {who} to {action} the {noun} {asset} has expired. {granter} can renew it."
        )
    else:
        said = gettext(
            "{who} may read only part of the {noun} {asset}, and this needs all. {granter} can grant it."
        )
    granter = (
        gettext("Its owner, {owner},").format(owner=asset.owner)
        if isinstance(asset, Asset)
        else gettext("A site administrator")
    )
    noun = term(asset._meta.verbose_name)
    return Forbidden(
        said.format(who=user.known_as, action=term(action), noun=noun, asset=asset, granter=granter)
    )


def limits_on(user: User, asset: Grantable) -> Limits | None:
    """How much of it the user may read, if any."""
    if can(user, Action.READ, asset):
        return WHOLE
    held = grant_to(user, asset, Action.READ) if user.is_active else None
    return held.limits if held and not held.has_expired else None


def has_limits(asset: Grantable) -> bool:
    return _in_force(_stored_grants(asset)).filter(terms__limits__isnull=False).exists()


def with_row_limits(assets: QuerySet[G]) -> QuerySet[G]:
    """Those of which anybody's grant is for some rows only."""
    limited = _in_force(_grants_of_kind(assets.model)).filter(terms__limits_rows=True)
    return assets.filter(pk__in=limited.values_list(Cast("object_pk", BigIntegerField())))


def owners_of(asset: Grantable) -> list[User]:
    """Who can grant it. Site administrators always can, but are named only if nobody else is left."""
    likely: list[User] = []
    if isinstance(asset, Asset):
        admins = asset.project.memberships.filter(role=Role.ADMIN).values("user")
        granted = _stored_grants(asset).filter(permission__codename=_codename(type(asset), Action.OWN))
        likely += people().filter(Q(pk=asset.owner_id) | Q(pk__in=admins) | Q(pk__in=granted.values("user")))
    owners = [user for user in likely if can(user, Action.OWN, asset)]
    return owners or list(people().filter(is_superuser=True))


def find(assets: QuerySet[A], user: User, project_code: str, code: str, action: Action = Action.VIEW) -> A:
    visible = restrict(assets.select_related("project", "owner"), user, Action.VIEW)
    asset = visible.filter(project__code=project_code, code=code).first()
    if asset is None:
        raise NotFound(
            gettext("There is no {noun} {project_code}.{code}.").format(
                noun=term(assets.model._meta.verbose_name), project_code=project_code, code=code
            )
        )
    if action is not Action.VIEW:
        require(user, action, asset)
    return asset


def grants_on(asset: Grantable) -> list[Grant]:
    """With those that have expired."""
    return [_described(each, asset) for each in _stored_grants(asset).order_by("user__username", "pk")]


def grant_to(user: User, asset: Grantable, action: Action) -> Grant | None:
    """Even if it has expired."""
    held = _stored_grant(user, asset, action).first()
    return _described(held, asset) if held else None


def stored_grants() -> QuerySet[UserObjectPermission]:
    """All of the site's, for the administrators' list. `grant_of` reads one."""
    return _all_grants().prefetch_related("content_object")


def grant_of(stored: UserObjectPermission) -> Grant:
    return _described(stored, stored.content_object)


def grants_held(users: Iterable[User]) -> list[Grant]:
    held = _all_grants().filter(user__in=users).prefetch_related("content_object").order_by("-pk")
    return [_described(each, each.content_object) for each in held if each.content_object]


@transaction.atomic
def grant(
    actor: User,
    asset: Grantable,
    user: User,
    action: Action,
    limits: Limits = WHOLE,
    expires_at: datetime | None = None,
) -> None:
    """It takes the place of the user's grant of that action, if there is one."""
    require(actor, Action.OWN, asset)
    assert action is Action.READ or limits.is_whole
    stored = shortcuts.assign_perm(_codename(type(asset), action), user, asset)
    terms = {"limits": limits.dump() or None, "limits_rows": bool(limits.rows), "expires_at": expires_at}
    GrantTerms.objects.update_or_create(grant=stored, defaults=terms)
    # A row condition holds values, which the audit trail never does.
    said = [
        f"Granted {action} on {asset} to {user.known_as}",
        "" if limits.columns is None else f"only the fields {', '.join(sorted(limits.columns))}",
        "only some rows" if limits.rows else "",
        f"until {expires_at:%Y-%m-%d %H:%M %Z}" if expires_at else "",
    ]
    audit.record(actor, asset.granted_in, ", ".join(filter(None, said)))


def revoke(actor: User, asset: Grantable, user: User, action: Action) -> None:
    require(actor, Action.OWN, asset)
    _stored_grant(user, asset, action).delete()
    audit.record(actor, asset.granted_in, f"Revoked {action} on {asset} from {user.known_as}")


def give_up(actor: User, held: Grant) -> None:
    """One's own, or that of the service account of a project that one is an admin of."""
    if held.user != actor:
        require_role(actor, held.user.served_project, Role.ADMIN)
    _stored_grant(held.user, held.asset, held.action).delete()
    said = f"Gave up {held.action} on {held.asset} for {held.user.known_as}"
    audit.record(actor, held.asset.granted_in, said)


def stored_grants_on(model: type[Grantable], ids: Iterable[int]) -> QuerySet:
    return _grants_of_kind(model).filter(object_pk__in=[str(id) for id in ids])


def stored_grants_to(users: Iterable[User]) -> QuerySet:
    return _all_grants().filter(user__in=users)


def clear_grants(asset: Grantable, actions: Iterable[str]) -> None:
    codenames = [_codename(type(asset), action) for action in actions]
    _stored_grants(asset).filter(permission__codename__in=codenames).delete()


def _described(stored: UserObjectPermission, asset: Grantable) -> Grant:
    terms, action = getattr(stored, "terms", GrantTerms()), stored.permission.codename.partition("_")[0]
    return Grant(stored.user, asset, Action(action), Limits.parse(terms.limits), terms.expires_at)


def _all_grants() -> QuerySet[UserObjectPermission]:
    return UserObjectPermission.objects.select_related("user", "permission", "terms")


def _grants_of_kind(model: type[Grantable]) -> QuerySet[UserObjectPermission]:
    return _all_grants().filter(content_type=ContentType.objects.get_for_model(model))


def _stored_grants(asset: Grantable) -> QuerySet[UserObjectPermission]:
    return _grants_of_kind(type(asset)).filter(object_pk=asset.pk)


def _stored_grant(user: User, asset: Grantable, action: Action) -> QuerySet[UserObjectPermission]:
    return _stored_grants(asset).filter(user=user, permission__codename=_codename(type(asset), action))


def _in_force(grants: QuerySet[UserObjectPermission]) -> QuerySet[UserObjectPermission]:
    return grants.filter(Q(terms__expires_at=None) | Q(terms__expires_at__gt=timezone.now()))


def _codename(model: type[Grantable], action: str) -> str:
    assert model._meta.concrete_model is not None
    return f"{action}_{model._meta.concrete_model._meta.model_name}"


def _implies(held: Action, wanted: Action) -> bool:
    return held in (wanted, Action.OWN) or wanted is Action.VIEW
