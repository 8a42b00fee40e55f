"""Compares what a result was made from with what is there now."""

from datetime import date
from itertools import takewhile

from django.db.models import Q

from scheduling.context import DATED
from scheduling.models import Run
from scheduling.staleness.days import covers
from scheduling.staleness.fingerprints import NO_DAY, Difference, Fingerprints
from scheduling.staleness.models import Cause, Mark
from scheduling.staleness.results import Read, may_read, reads_of
from workbench.catalog import writing
from workbench.catalog.models import Version


def causes_of(result: Version, run: Run, fingerprints: Fingerprints) -> list[Cause]:
    """Unsaved. A job is not made stale by its own write, nor by a source that it may no longer read."""
    if result.write and run.parameters:
        return []  # A repair could not give them, and so would add its rows beside these.
    own = set(run.written.values_list("dataset", "business_date"))
    found = []
    for read in reads_of(run):
        if read.version.dataset_id != read.dataset.stored.pk:
            continue  # The view shows another dataset now, and the two cannot be compared.
        if (read.version.dataset_id, read.version.business_date) not in own and _may_read(run, read):
            found += _Input(result, run, read, fingerprints).causes()
    return found


def _may_read(run: Run, read: Read) -> bool:
    readers = [run.job.runner, run.job.owner] if read.dataset.restricted else [run.job.runner]
    # The runner's limits apply to the fingerprints. Those of an owner who vouches for it would not.
    return all(may_read(reader, read.dataset, in_part=reader == run.job.runner) for reader in readers)


class _Input:
    def __init__(self, result: Version, run: Run, read: Read, fingerprints: Fingerprints) -> None:
        self._result, self._user, self._read, self._fingerprints = result, run.job.runner, read, fingerprints

    def causes(self) -> list[Cause]:
        read, found = self._read, []
        now = self._successor() or read.version
        # A table is rewritten as a matter of course. Without a date field, only a stale one is followed.
        followed = read.dataset.per_date or (not read.dated and _is_marked(read.version))
        if now != read.version and (followed or read.dated) and (differs := self._difference(now)).changes:
            cause = Cause(source=read.dataset, changes=differs.changes, removed=sorted(differs.removed))
            cause.kind = Cause.Kind.DAYS if read.dated else Cause.Kind.REWRITTEN
            cause.version = self._changed_by(now, differs)
            found.append(cause)
        if followed and _is_marked(now):
            found.append(Cause(kind=Cause.Kind.STALE, source=read.dataset, version=now))
        return found

    def _successor(self) -> Version | None:
        """A table that each date overwrites has not lost one date's rows by moving on to the next."""
        seen = self._read.version
        dated = seen.dataset.versions.filter(DATED, business_date=None)
        day = dated.filter(pk=seen.original_id or seen.pk).values_list("runs__business_date").first()
        if day is None:
            return writing.current_version(seen.dataset, seen.business_date)
        later = seen.dataset.versions.filter(number__gt=seen.number, undone=False)
        # A repair reads the date's own version, so what was loaded before it must not mark it again.
        by_hand = later.filter(runs=None, pk__gt=self._result.pk)
        if not seen.undone:
            by_hand = by_hand.exclude(original__in=dated)
        rewritten = later.filter(DATED, runs__business_date=day[0])
        return later.filter(Q(pk__in=by_hand) | Q(pk__in=rewritten), expired=False).order_by("number").last()

    def _difference(self, later: Version) -> Difference:
        read = self._read
        whole = self._fingerprints.difference(self._user, read.dataset, read.version, later, read.dated)
        if not read.dated:
            return Difference(whole.changes)
        changes = {
            day: digest
            for day, digest in whole.changes.items()
            if day != NO_DAY and covers(read.dated.spans, date.fromisoformat(day))
        }
        if self._result.write and self._result.write.mode == "incremental":
            # A history is there to keep the days that its source lets go.
            changes = {day: digest for day, digest in changes.items() if day not in whole.removed}
        return Difference(changes, whole.removed.intersection(changes))

    def _changed_by(self, now: Version, differs: Difference) -> Version:
        """The last commit that touched the days, which need not be the last of all."""
        for known in Cause.objects.filter(mark__version=self._result, source=self._read.dataset):
            if known.changes == differs.changes:
                return known.version
        between = now.dataset.versions.filter(
            business_date=now.business_date, number__gt=self._read.version.number, number__lt=now.number
        ).exclude(expired=True)
        return [now, *takewhile(lambda each: self._difference(each) == differs, between.order_by("-number"))][
            -1
        ]


def _is_marked(version: Version) -> bool:
    return Mark.objects.filter(version=version, dismissed_by=None).exists()
