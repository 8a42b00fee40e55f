"""Merges a batch into stored files, reading and rewriting only those that it must."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.engine.execution import collect
from workbench.engine.expressions import Column, Expression
from workbench.engine.extents import file_extents, may_hold, undecided
from workbench.engine.frames.numbering import ABSENT
from workbench.engine.plan import DataFile, Project, Scan, stored_name
from workbench.engine.primary_keys import KeyIndex, Mask, index_files
from workbench.engine.relation import Relation
from workbench.engine.rewriting import Rewriter, Stage
from workbench.engine.targets import Batch, Counts, no_samples
from workbench.engine.trees import columns_in
from workbench.engine.types import BOOLEAN

# Masks that broadcast, so that a file which stays or goes whole costs nothing for each row.
_NONE, _ALL = np.array([False]), np.array([True])


@dataclass(frozen=True)
class Removal:
    """Which stored rows go, besides those that are replaced. Writes go by their marks."""

    relation: Relation
    predicate: Expression
    """On the relation's columns."""
    reruns: Set[str] = frozenset()
    later: Set[str] = frozenset()
    """Where the batch has their key, these writes' rows stay, and the batch's are held back."""


class Merge:
    """Is used once."""

    def __init__(self, stage: Stage, batch: Batch, removal: Removal, samples: int = 0) -> None:
        self.samples = no_samples()
        self._batch, self._removal, self._most_samples = batch, removal, samples
        self._budget, self._rewriter = stage.budget, Rewriter(stage, batch.target.fields)
        tested = columns_in(removal.predicate)
        columns = enumerate(removal.relation.plan.columns)
        self._reads = tuple((column, stored_name(at)) for at, column in columns if column in tested)
        rows = sum(file.rows for file in batch.files)
        self._replacing, self._held_back = np.zeros((2, rows), np.bool_)

    def run(self, stored: Sequence[DataFile], mark: str) -> tuple[list[DataFile], Counts]:
        """The kept rows in their order, and then the new ones, which get `mark`."""
        kept = [left for file in stored for left in self._what_is_left(file)]
        new = list(self._new_files(mark))
        replaced = int((self._replacing & ~self._held_back).sum())
        counts = Counts(
            deleted=_rows(stored) - _rows(kept) - replaced,
            replaced=replaced,
            added=_rows(new) - replaced,
            repeated=self._batch.repeated,
            held_back=int(self._held_back.sum()),
        )
        return list(self._rewriter.compact([*kept, *new])), counts

    def would_delete(self, stored: Sequence[DataFile], mark: str) -> bool:
        """Whether any row of that write is among those that go."""
        own = ((file, _written_by({mark}, file)) for file in stored)
        return any((rows & self._deleted(file)).any() for file, rows in own if rows.any())

    @cached_property
    def _index(self) -> KeyIndex:
        return index_files(self._batch.target, self._batch.files, self._budget)

    def _what_is_left(self, file: DataFile) -> list[DataFile]:
        self._budget.check()
        deleted = self._deleted(file)
        later = _written_by(self._removal.later, file)
        replaced = _NONE
        if self._batch.target.key and (later.any() or not deleted.all()) and self._index.may_match(file):
            rivals = self._index.find(file)
            found = rivals != ABSENT
            deleted = deleted & ~(found & later)
            replaced = found & ~later & ~deleted
            self._held_back[rivals[found & later]] = True
            self._replacing[rivals[replaced]] = True
        self._sample("deleted", file, deleted)
        return self._rewriter.keep(file, ~(deleted | replaced))

    def _deleted(self, file: DataFile) -> Mask:
        predicate, extents = self._removal.predicate, file_extents(file, self._reads)
        rerun = _written_by(self._removal.reruns, file)
        if rerun.all() or not may_hold(predicate, extents):
            return rerun
        if not undecided(predicate, extents):
            return _ALL
        plan = Project(Scan((file,), self._reads), ((Column.new(BOOLEAN), predicate),))
        return rerun | collect(plan, budget=self._budget).column(0).fill_null(False).to_numpy()

    def _new_files(self, mark: str) -> Iterator[DataFile]:
        start = 0
        for file in self._batch.files:
            span = slice(start, start := start + file.rows)
            written, replacing = ~self._held_back[span], self._replacing[span]
            self._sample("replaced", file, written & replacing)
            self._sample("added", file, written & ~replacing)
            yield from self._rewriter.keep(replace(file, marks=((mark, file.rows),)), written)

    def _sample(self, fate: str, file: DataFile, mask: Mask) -> None:
        rows = self.samples[fate]
        if len(rows) < self._most_samples and mask.any():
            with closing(self._rewriter.read(file, np.broadcast_to(mask, file.rows))) as tables:
                for table in tables:
                    columns = table[: self._most_samples - len(rows)].columns
                    rows += zip(*(column.to_pylist() for column in columns), strict=True)
                    if len(rows) == self._most_samples:
                        break


def _written_by(writes: Set[str], file: DataFile) -> Mask:
    if not any(write in writes for write, _ in file.marks):
        return _NONE
    return np.repeat([write in writes for write, _ in file.marks], [rows for _, rows in file.marks])


def _rows(files: Iterable[DataFile]) -> int:
    return sum(file.rows for file in files)
