"""Cuts a table into pieces that have a partial each: one day's row groups, or one group of several days."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from workbench.engine.daily.events import Events
from workbench.engine.expressions import And, Expression
from workbench.engine.extents import extent_of, file_extents, may_hold, undecided
from workbench.engine.frames.row_groups import RowGroup, row_groups
from workbench.engine.trees import columns_in

SLICE_GROUPS = 8


@dataclass(frozen=True)
class Slice:
    groups: tuple[RowGroup, ...]
    day: date | None
    """That of all its rows, if the statistics tell."""

    @property
    def rows(self) -> int:
        return sum(group.rows for group in self.groups)

    @property
    def address(self) -> str:
        """Files never change, so rows that are still in the same place need not be read to be recognised."""
        return " ".join(f"{group.path}:{group.number}" for group in self.groups)

    def fingerprint(self) -> str:
        """Of its columns as they are stored, and so the same when the same rows are written anew."""
        digest = hashlib.sha256()
        for group in self.groups:
            for chunk in group.stored_chunks():
                digest.update(len(chunk).to_bytes(8))
                digest.update(chunk)
        return digest.hexdigest()

    def may_hold(self, test: Expression) -> bool:
        return any(may_hold(test, group.extents) for group in self.groups)

    def must_hold(self, test: Expression) -> bool:
        return not any(undecided(test, group.extents) for group in self.groups)


def slices(events: Events, days: Expression) -> Iterator[Slice]:
    """Those that may have a readable row on one of the days."""
    test = And((events.readable, days))
    tested = [read for read in events.scan.reads if read[0] in columns_in(test)]
    groups = (
        group
        for file in events.scan.files
        if may_hold(test, file_extents(file, tested))
        for group in row_groups(events.scan, file.path, events.scan.columns)
        if may_hold(test, group.extents)
    )
    for day, run in groupby(groups, lambda group: _only_day(events, group)):
        found, size = list(run), SLICE_GROUPS if day else 1
        yield from (Slice(tuple(found[at : at + size]), day) for at in range(0, len(found), size))


def _only_day(events: Events, group: RowGroup) -> date | None:
    extent = extent_of(events.day, group.extents)
    return None if extent.nulls else extent.constant
