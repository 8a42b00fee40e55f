"""Follows the commit log. The place in it moves only once the marks are stored, so a crash loses nothing."""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from scheduling.staleness import marks
from scheduling.staleness.causes import causes_of
from scheduling.staleness.fingerprints import Fingerprints
from scheduling.staleness.models import Recheck, Watch, results_in_force
from scheduling.staleness.results import maker_of, results_below
from workbench.catalog.heartbeat import heartbeat, silent_since
from workbench.catalog.models import Version
from workbench.catalog.waking import wake
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped

logger = logging.getLogger(__name__)

TASK = "scheduling.staleness.tasks.examine"
COMMITS_AT_ONCE = 500
GAPS_KEPT = 200
TRY_AGAIN = timedelta(minutes=5)


def position() -> Watch:
    return Watch.objects.get_or_create(pk=1)[0]


def is_behind(now: datetime) -> bool:
    return _unseen(position()).exists() or Recheck.objects.filter(due_at__lte=now).exists()


def _unseen(watch: Watch) -> QuerySet[Version]:
    return Version.objects.filter(Q(pk__gt=watch.seen_version) | Q(pk__in=watch.gaps))


def send_for_worker(now: datetime) -> None:
    """Unless one is at work. A worker that has died, or a message that was lost, falls silent."""
    if is_behind(now):
        turn = position().turn
        free = Watch.objects.filter(Q(heartbeat_at=None) | Q(heartbeat_at__lt=silent_since(now)), turn=turn)
        if free.update(turn=turn + 1, heartbeat_at=now):
            wake(TASK, turn + 1)


def examine(turn: int) -> None:
    if not Watch.objects.filter(turn=turn).update(turn=turn + 1, heartbeat_at=timezone.now()):
        return
    claim = Watch.objects.filter(turn=turn + 1)
    try:
        with heartbeat(claim) as budget:
            while claim.exists() and is_behind(timezone.now()):
                _examine_some(claim, budget)
    except Stopped as stopped:
        logger.warning("The search for late data will be taken up again. %s", stopped)
    claim.update(heartbeat_at=None)


def _examine_some(claim: QuerySet[Watch], budget: Budget) -> None:
    watch, fingerprints = position(), Fingerprints(budget)
    commits = list(_unseen(watch).order_by("pk")[:COMMITS_AT_ONCE])
    due = Recheck.objects.filter(due_at__lte=timezone.now()).select_related("version")
    rechecks = list(due[:COMMITS_AT_ONCE])
    versions = sorted({*commits, *(recheck.version for recheck in rechecks)}, key=lambda each: each.pk)
    last_of_chain = {(version.dataset_id, version.business_date): version for version in versions}
    touched = {version.pk for version in versions}.union(*map(results_below, last_of_chain.values()))
    for result_id in sorted(touched):
        budget.check()
        _examine_result(result_id, fingerprints)
    found = {version.pk for version in commits}
    seen = max({watch.seen_version, *found})
    passed = range(max(watch.seen_version, seen - GAPS_KEPT) + 1, seen)
    gaps = sorted({*watch.gaps, *passed} - found)[-GAPS_KEPT:]
    with transaction.atomic():
        if claim.update(seen_version=seen, gaps=gaps):
            Recheck.objects.filter(pk__in=[recheck.pk for recheck in rechecks]).delete()


def _examine_result(version_id: int, fingerprints: Fingerprints) -> None:
    """One result that cannot be examined holds up no other."""
    found = Version.objects.filter(pk=version_id).select_related("dataset")
    result = found.first()
    if result is None or not results_in_force().filter(pk=version_id).exists():
        return
    try:
        if run := maker_of(result):
            # A job that follows a workflow is repaired by running that.
            marks.record(
                result, run.root if run.job.follows_id else run, causes_of(result, run, fingerprints)
            )
    except Stopped:
        raise
    except Exception:
        logger.exception("Version %s could not be compared with its inputs.", version_id)
        now = timezone.now()
        if found.exists() and not Recheck.objects.filter(version=result, due_at__gt=now).exists():
            Recheck.objects.create(version=result, due_at=now + TRY_AGAIN)
