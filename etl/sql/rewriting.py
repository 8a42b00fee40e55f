"""Rows that INSERT OVERWRITE has copied from their own table no longer say which run added them."""

import hashlib
from collections.abc import Sequence

from scheduling.committing import rule_for
from scheduling.context import RunContext
from scheduling.kinds import Update
from workbench.catalog import reading
from workbench.catalog.merging import Partition
from workbench.engine.errors import UserError

FROM_ITSELF = " from itself"


def overwriter(writer: str, partitions: Sequence[Partition], reads_itself: bool) -> str:
    """It is the same for the same partitions, so that a write which left them empty can be told."""
    digest = hashlib.sha256(repr(sorted(map(repr, partitions))).encode()).hexdigest()[:16]
    return f"{writer} overwrites {digest}{FROM_ITSELF * reads_itself}"


def check_rerun(update: Update, context: RunContext) -> None:
    """Refuses to append again what can no longer be taken back."""
    table, run = update.dataset, context.run
    if not table.pk or table.primary_key or run.insist:
        return
    origin = rule_for(update, context).origin
    earlier = [each for each in table.writes.filter(business_date=run.business_date) if origin.reruns(each)]
    stands = run.job.runs.filter(business_date=run.business_date, written__dataset=table, undone=False)
    if not (earlier and stands.exists() and table.writes.filter(writer__contains=FROM_ITSELF).exists()):
        return
    marks = {each.id.hex for each in earlier}
    files = reading.data_files(reading.read(context.user, table).version)
    left = sum(rows for file in files for mark, rows in file.marks if mark in marks)
    if left not in {each.added for each in earlier}:
        raise UserError(
            f"An earlier run for {run.business_date} added rows to {table}, which has since been overwritten "
            "from itself. They cannot be taken back, so this would add them twice. If the script removes "
            "duplicates, run it again with “Write even over…” ticked, or with backfill --force. "
            "Otherwise undo that run's write first."
        )
