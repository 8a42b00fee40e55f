"""Rows that INSERT OVERWRITE has copied from their own table no longer say which run added them."""

import hashlib
from collections.abc import Sequence

from django.db.models import QuerySet

from scheduling.committing import rule_for
from scheduling.context import RunContext
from scheduling.kinds import Update
from workbench.catalog import reading
from workbench.catalog.merging import Partition
from workbench.catalog.models import Version
from workbench.engine.errors import UserError

FROM_ITSELF = " from itself"


def overwriter(writer: str, partitions: Sequence[Partition], reads_itself: bool) -> str:
    """It is the same for the same partitions, so that a write which left them empty can be told."""
    digest = hashlib.sha256(repr(sorted(map(repr, partitions))).encode()).hexdigest()[:16]
    return f"{writer} overwrites {digest}{FROM_ITSELF * reads_itself}"


def check_appending(update: Update, context: RunContext) -> None:
    """Refuses a rerun if another script has since copied the rows that it would take back."""
    table, marks = update.dataset, _earlier_marks(update, context)
    if not (marks and table.writes.filter(writer__contains=FROM_ITSELF).exists()):
        return

    def added_to(version: Version) -> int:
        if version.expired:
            return sum(each.added for each in table.writes.filter(pk__in=marks, versions=version))
        return sum(rows for file in reading.data_files(version) for mark, rows in file.marks if mark in marks)

    then = next(filter(None, map(added_to, _standing(update, context))), 0)
    if added_to(reading.read(context.user, table).version) < then:
        raise _twice(update, context)


def check_copying(appended: Update, context: RunContext) -> None:
    """Refuses a rerun of a script that overwrites a table from itself after it has appended to it."""
    if _earlier_marks(appended, context):
        raise _twice(appended, context)


def _earlier_marks(update: Update, context: RunContext) -> set[str]:
    """With a key, rows are upserted again, and need not be taken back."""
    table, run = update.dataset, context.run
    if not table.pk or table.primary_key or run.insist or not _standing(update, context).exists():
        return set()
    origin, writes = rule_for(update, context).origin, table.writes.filter(business_date=run.business_date)
    return {each.id.hex for each in writes if each.added and origin.reruns(each)}


def _standing(update: Update, context: RunContext) -> QuerySet[Version]:
    """What the job's runs for this date have written, the latest first."""
    run = context.run
    made = update.dataset.versions.filter(runs__job=run.job, runs__business_date=run.business_date)
    return made.filter(undone=False).order_by("-number")


def _twice(update: Update, context: RunContext) -> UserError:
    return UserError(
        f"An earlier run for {context.run.business_date} added rows to {update.dataset}, which was then "
        "overwritten from itself. They cannot be taken back, so this would add them twice. If the script "
        "removes duplicates, run it again with “Write even over…” ticked, or by backfill --force. "
        "Otherwise undo that run's write first."
    )
