"""Making, revoking and checking API keys."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.functions import Greatest
from django.utils import timezone

from scheduling.models import Job
from tags.serving.errors import Refusal
from tags.serving.models import Key
from workbench.projects import access, audit
from workbench.projects.models import Project, Role, User

CHALLENGE = {"WWW-Authenticate": "Bearer"}


def _digest(secret: str) -> str:
    """A secret of 256 random bits needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def make(
    user: User,
    project: Project,
    name: str,
    abilities: Collection[str],
    days: int,
    per_minute: int,
    jobs: Collection[Job] = (),
) -> tuple[Key, str]:
    """The key, and its secret."""
    access.require_role(user, project, Role.VISITOR)
    secret = f"tl_{secrets.token_urlsafe(32)}"
    key = project.api_keys.create(
        maker=user,
        name=name,
        digest=_digest(secret),
        prefix=secret[:9],
        abilities=list(abilities),
        is_limited=bool(jobs),
        per_minute=per_minute,
        expires_at=timezone.now() + timedelta(days=days),
    )
    key.jobs.set(job for job in jobs if job.project_id == project.pk)
    audit.record(user, project, f"Made the API key {key.prefix}…")
    return key, secret


def managed_by(user: User, project: Project) -> QuerySet[Key]:
    """Their own, and for an admin all."""
    keys = project.api_keys.select_related("maker", "project").order_by("-pk")
    return keys if access.role_in(user, project) is Role.ADMIN else keys.filter(maker=user)


@transaction.atomic
def revoke(user: User, key: Key) -> None:
    if managed_by(user, key.project).filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(user, key.project, f"Revoked the API key {key.prefix}…")


def admit(secret: str) -> Key:
    """Counts one request against the key."""
    try:
        key = Key.objects.select_related("maker", "project").get(digest=_digest(secret))
    except Key.DoesNotExist:
        raise Refusal(401, "unauthorized", "This is not a key of this site.", CHALLENGE) from None
    if key.state != "active":
        raise Refusal(401, "unauthorized", f"This key is {key.state}. Make a new one.", CHALLENGE)
    if access.role_in(key.maker, key.project) is None:
        raise Refusal(401, "unauthorized", "The maker of this key is no longer in its project.", CHALLENGE)
    _count(key)
    return key


def _count(key: Key) -> None:
    """One conditional update, so that the limit holds across threads and processes."""
    minute, second = divmod(int(timezone.now().timestamp()), 60)
    is_new = Q(minute__lt=minute)
    is_spent = key.minute >= minute and key.requests >= key.per_minute
    if is_spent or not Key.objects.filter(is_new | Q(requests__lt=key.per_minute), pk=key.pk).update(
        requests=Case(When(is_new, then=1), default=F("requests") + 1), minute=Greatest("minute", minute)
    ):
        said = f"This key may make {key.per_minute:,} requests a minute."
        raise Refusal(429, "rate_limited", said, {"Retry-After": str(60 - second)})


def require(key: Key, ability: Key.Ability) -> None:
    if ability not in key.abilities:
        raise access.Forbidden(f"This key lacks the ability “{ability.label}”.")
