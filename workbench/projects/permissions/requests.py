"""Requests for grants. An object's owners decide them, so nobody approves what they could not grant."""

from datetime import date

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext

from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit, inbox
from workbench.projects.access import Action
from workbench.projects.limits import Limits
from workbench.projects.models import AccessRequest, Grantable, Role, User
from workbench.projects.permissions.terms import end_of
from workbench.projects.permissions.wants import Want
from workbench.ui.words import term

State = AccessRequest.State


def accounts_of(user: User) -> QuerySet[User]:
    """Those that they may ask for. Nothing runs as the service account of a development twin."""
    served = access.projects_of(user, Role.DEVELOPER).filter(production=None)
    return User.objects.filter(Q(pk=user.pk) | Q(served_project__in=served)).order_by(
        "is_service", "username"
    )


def made_by(user: User) -> QuerySet[AccessRequest]:
    return _listed().filter(requester=user)


def decidable_by(user: User) -> QuerySet[AccessRequest]:
    """In any state."""
    owned = Q(pk=None)
    for kind in ContentType.objects.filter(pk__in=AccessRequest.objects.values("content_type")):
        objects: QuerySet = kind.get_all_objects_for_this_type()
        owned |= Q(content_type=kind, object_id__in=access.restrict(objects, user, Action.OWN).values("pk"))
    return _listed().filter(owned)


def waiting_for(user: User, asset: Grantable, action: Action) -> QuerySet[AccessRequest]:
    kind = ContentType.objects.get_for_model(asset)
    return AccessRequest.objects.filter(
        requester=user, content_type=kind, object_id=asset.pk, action=action, state=State.WAITING
    )


def _listed() -> QuerySet[AccessRequest]:
    found = AccessRequest.objects.select_related("requester", "decider", "content_type")
    return found.prefetch_related("accounts").order_by("-pk")


@transaction.atomic
def ask(user: User, want: Want, reason: str, until: date | None) -> AccessRequest:
    """It takes the place of the user's waiting request for the same."""
    asset, accounts = want.asset, want.accounts or [user]
    if strangers := set(accounts) - set(accounts_of(user)):
        raise access.Forbidden(
            gettext("{username} may not ask for {pop}.").format(username=user.username, pop=strangers.pop())
        )
    end_of(until, asset)
    waiting_for(user, asset, want.action).filter(accounts__in=accounts).update(state=State.WITHDRAWN)
    asked = AccessRequest.objects.create(
        requester=user,
        target=asset,
        name=str(asset),
        action=want.action,
        columns=list(want.columns),
        reason=reason,
        until=until,
    )
    asked.accounts.set(accounts)
    names = ", ".join(account.username for account in accounts)
    audit.record(user, asset.granted_in, f"Requested {asked} for {names}")
    deciders = set(access.owners_of(asset)) - {user}
    inbox.tell(deciders, f"{user} requests {asked}.", reverse("permissions_to_decide"))
    return asked


@transaction.atomic
def approve(user: User, asked: AccessRequest, limits: Limits, until: date | None, answer: str = "") -> None:
    asset, action = _asset_of(user, asked), Action(asked.action)
    expires_at = end_of(until, asset)
    if limits.rows or (limits.columns is not None and limits.columns != set(asked.columns)):
        answer = f"{'Some rows only' if limits.rows else 'Other fields than you asked for'}. {answer}".strip()
    _close(user, asked, State.APPROVED, answer, until=until)
    for account in asked.accounts.all():
        held = access.grant_to(account, asset, action)
        outlasts = held and (held.expires_at is None or (expires_at and held.expires_at >= expires_at))
        if not (held and outlasts and held.limits.covers(limits)):
            access.grant(user, asset, account, action, limits, expires_at)


@transaction.atomic
def reject(user: User, asked: AccessRequest, answer: str) -> None:
    _asset_of(user, asked)
    if not answer.strip():
        raise Invalid([Finding(("answer",), gettext("Say why, so that they know what to do next."))])
    _close(user, asked, State.REJECTED, answer)


@transaction.atomic
def withdraw(user: User, asked: AccessRequest) -> None:
    if user != asked.requester:
        raise access.Forbidden(gettext("Only the one who made a request can withdraw it."))
    _close(user, asked, State.WITHDRAWN, "")


def _asset_of(decider: User, asked: AccessRequest) -> Grantable:
    if not isinstance(asset := asked.target, Grantable):
        raise access.NotFound(gettext("{name} has been deleted.").format(name=asked.name))
    access.require(decider, Action.OWN, asset)
    return asset


def _close(user: User, asked: AccessRequest, state: State, answer: str, **changes: object) -> None:
    # Of two people who decide at once, one is told that the other was first.
    waiting = AccessRequest.objects.filter(pk=asked.pk, state=State.WAITING)
    if not waiting.update(state=state, decider=user, answer=answer, **changes):
        asked.refresh_from_db()
        raise UserError(gettext("This request has been {state} meanwhile.").format(state=term(asked.state)))
    said = f"The request of {asked.requester.username} for {asked} is {state}"
    audit.record(user, asked.target.granted_in if asked.target else None, said)
    told = f"{user} has {state} your request for {asked}."
    inbox.tell({asked.requester} - {user}, told, reverse("my_requests"))
