"""Carries out an erasure. Every step can be done twice, so one that was cut off simply starts again."""

from collections import Counter
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from scheduling.models import Run
from workbench.catalog import files
from workbench.catalog.erasing import digests
from workbench.catalog.erasing.models import Erasure
from workbench.catalog.erasing.screening import Screen, digests_by_type
from workbench.catalog.heartbeat import cause_of, heartbeat, silent_since
from workbench.catalog.models import Upload
from workbench.engine.budget import Budget
from workbench.engine.spark.address import FOLDER_PREFIX
from workbench.keeping.erasure import caches, mentions, orders, traces
from workbench.keeping.erasure.reach import Gap, Reach
from workbench.keeping.erasure.rows import erase_rows
from workbench.keeping.retention import orphans

State = Erasure.State


def carry_out(erasure_id: int) -> None:
    waiting = Erasure.objects.filter(pk=erasure_id, state=State.QUEUED)
    if (erasure := waiting.first()) is None or not waiting.filter(turn=erasure.turn).update(
        state=State.WORKING, turn=F("turn") + 1, heartbeat_at=timezone.now()
    ):
        return
    claim = Erasure.objects.filter(pk=erasure_id, state=State.WORKING, turn=erasure.turn + 1)
    try:
        with heartbeat(claim) as budget:
            gaps = _erase(erasure, claim, budget)
        claim.update(state=State.DONE, finished_at=timezone.now(), unreached=gaps)
    except Exception as error:
        claim.update(state=State.FAILED, finished_at=timezone.now(), error=cause_of(error, erasure))
    _remove_leftovers(Erasure.objects.filter(pk=erasure_id))
    _empty_journal()


def _erase(erasure: Erasure, claim: QuerySet[Erasure], budget: Budget) -> list[Gap]:
    meant = erasure.project.erasures.all() if erasure.is_repeat else claim
    erased = digests_by_type(meant).get(erasure.entity_type, frozenset())
    reach, gaps, counts = Reach(erasure.project, erasure.entity_type), list[Gap](), Counter(erasure.traces)
    for dataset, marks in reach.marked.items():
        screen = Screen(tuple((mark, erased) for mark in marks))
        gaps += erase_rows(claim, dataset, screen, budget)
        counts["samples"] += traces.erase_samples(dataset, screen)
    projects, is_erased = {*reach.projects, *(each.project for each in reach.marked)}, digests.among(erased)
    counts["quotes"] += traces.erase_quotes(projects, is_erased)
    counts["exports"] += traces.discard_exports(projects)
    counts["previews"] += traces.discard_previews(projects)
    if not erasure.is_repeat:
        counts["uploads"] += traces.discard_uploads(reach.projects, erasure.created_at)
    claim.update(traces=dict(+counts))
    caches.empty()
    return [*gaps, *reach.gaps(), *mentions.find(reach.projects, is_erased), *_unlisted()]


def _unlisted() -> list[Gap]:
    """Work under way may be about to list one, so they are retention's to remove."""
    replaced = {name for names in Erasure.objects.values_list("leftovers", flat=True) for name in names}
    folders = {path.parent for path in orphans.unlisted() if path.name not in replaced}
    if any(settings.SCRATCH_ROOT.iterdir()):
        folders.add(settings.SCRATCH_ROOT)
    if any(settings.DATA_ROOT.glob(f"{FOLDER_PREFIX}*")):
        folders.add(settings.DATA_ROOT)
    return [Gap("unlisted", f"TAGLOOM_HOME/{folder.name}") for folder in sorted(folders)]


def _empty_journal() -> None:
    """SQLite's write-ahead log keeps old pages until they happen to be overwritten."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            # It holds writers up while it waits for readers, so it must give up long before they do.
            [(patience,)] = cursor.execute("PRAGMA busy_timeout").fetchall()
            cursor.execute("PRAGMA busy_timeout = 3000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cursor.execute(f"PRAGMA busy_timeout = {patience}")


def _remove_leftovers(erasures: QuerySet[Erasure]) -> None:
    """Once no work that could have opened them is under way. It may have cached their rows again."""
    for erasure in erasures.filter(state__in=[State.DONE, State.FAILED]).exclude(leftovers=[]):
        earlier = Run.objects.filter(
            state=Run.State.RUNNING, delegated=False, started_at__lte=erasure.finished_at
        )
        if earlier.exists() or Upload.objects.filter(state=Upload.State.WORKING).exists():
            continue
        if files.remove(erasure.leftovers) or not files.is_leased():
            caches.empty()
            Erasure.objects.filter(pk=erasure.pk, turn=erasure.turn).update(leftovers=[])


def sweep(now: datetime) -> None:
    silent = Erasure.objects.filter(
        state__in=[State.QUEUED, State.WORKING], heartbeat_at__lt=silent_since(now)
    )
    for erasure in silent:
        if silent.filter(pk=erasure.pk).update(state=State.QUEUED, heartbeat_at=now):
            orders.send(erasure)
    _remove_leftovers(Erasure.objects.all())
