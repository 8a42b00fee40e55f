"""Asking for an erasure, which holds for every write from that moment, and lifting one."""

import re

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone
from django.utils.translation import gettext as _

from tags.models import EntityType
from workbench.catalog.erasing import digests, marks
from workbench.catalog.erasing.models import Erasure, IdField
from workbench.catalog.models import Dataset
from workbench.catalog.waking import wake
from workbench.engine.errors import Finding, Invalid
from workbench.engine.names import check_code
from workbench.engine.types import Field
from workbench.projects import access, audit, services
from workbench.projects.models import Project, User

TASK = "workbench.keeping.tasks.erase"


def entity_types(project: Project) -> list[str]:
    found = EntityType.objects.filter(project__in=services.both(project))
    return sorted(set(found.values_list("code", flat=True)))


def require_type(user: User, project: Project, entity_type: str) -> None:
    access.require_administrator(user)
    if entity_type not in (known := entity_types(project)):
        others = f" It has {', '.join(known)}." if known else ""
        raise access.NotFound(f"{project.code} has no entity type “{entity_type}”.{others}")


@transaction.atomic
def mark(user: User, dataset: Dataset, field: Field, entity_type: str) -> None:
    marks.mark(user, dataset, field, entity_type and check_code(entity_type))
    if entity_type:
        dataset.project.entity_types.get_or_create(code=entity_type)


@transaction.atomic
def request(user: User, project: Project, entity_type: str, id: str | None, reference: str = "") -> Erasure:
    """With no ID, all that were erased before are erased again, from the fields that are marked now."""
    require_type(user, project, entity_type)
    if id is not None and not id.strip():
        raise Invalid([Finding(("id",), _("Give the ID of the entity to erase."))])
    if id and re.search(rf"(?<!\w){re.escape(id.strip())}(?!\w)", reference):
        raise Invalid([Finding(("reference",), _("The reference is kept, so it must not contain the ID."))])
    digest = digests.digester()
    erasure = project.home.erasures.create(
        entity_type=entity_type,
        digest=digest(id) if id else "",
        seal=digest(""),
        is_repeat=id is None,
        reference=reference,
        requested_by=user,
    )
    what = f"every {entity_type} that was erased before" if id is None else f"one {entity_type}"
    audit.record(user, project.home, f"Asked for erasure {erasure.pk}, of {what}")
    return erasure


def send(erasure: Erasure) -> None:
    wake(TASK, erasure.pk)


def retry(user: User, erasure: Erasure) -> None:
    access.require_administrator(user)
    failed = Erasure.objects.filter(pk=erasure.pk, state=Erasure.State.FAILED)
    if failed.update(state=Erasure.State.QUEUED, error="", heartbeat_at=timezone.now(), turn=F("turn") + 1):
        send(erasure)


@transaction.atomic
def lift(user: User, erasure: Erasure) -> None:
    """Later writes keep the entity's rows again. None that were erased come back."""
    access.require_administrator(user)
    same = erasure.project.erasures.filter(entity_type=erasure.entity_type, digest=erasure.digest)
    if erasure.digest and same.update(digest=""):
        audit.record(user, erasure.project, f"Lifted erasure {erasure.pk}")


def is_repeat_due(project: Project, entity_type: str) -> bool:
    """Whether a field was marked after an erasure that has not been repeated since."""
    marked = IdField.objects.filter(dataset__project__in=services.both(project), entity_type=entity_type)
    if (last := marked.aggregate(last=Max("marked_at"))["last"]) is None:
        return False
    own = project.erasures.filter(entity_type=entity_type)
    missed = own.exclude(digest="").filter(created_at__lt=last)
    return missed.exists() and not own.filter(is_repeat=True, created_at__gt=last).exists()
