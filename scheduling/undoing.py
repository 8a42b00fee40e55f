"""Restoring a version, which undoes the runs whose writes it drops."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext

from scheduling.models import Run
from workbench.catalog import merging, writing
from workbench.catalog.models import Dataset, Version
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import User


def restore(user: User, version: Version, seen: int) -> Version:
    """`seen` is the number that was current when the user was shown what it drops."""
    access.require(user, access.Action.READ, version.dataset)
    merging.check_stored_key(version.dataset, version)
    return _restore(user, version, seen)


@transaction.atomic
def _restore(user: User, version: Version, seen: int) -> Version:
    dataset = Dataset.objects.get(pk=version.dataset_id)
    current = writing.current_version(dataset, version.business_date)
    if current and current.number != seen:
        raise UserError(
            gettext("It has been written again since you looked. Here is what would be dropped now.")
        )
    restored = writing.restore(user, version)
    writers = Run.objects.filter(written__dataset=dataset, written__business_date=version.business_date)
    affected = Run.objects.filter(Q(pk__in=writers.values("pk")) | Q(pk__in=writers.values("parent")))
    dropped = Version.objects.filter(Q(runs=OuterRef("pk")) | Q(runs__parent=OuterRef("pk")), undone=True)
    for run in affected.exclude(undone=Exists(dropped)):
        Run.objects.filter(pk=run.pk).update(undone=not run.undone)
        run.log.create(
            text=f"{'Brought back' if run.undone else 'Undone'} by {user}, who restored {version}."
        )
    return restored
