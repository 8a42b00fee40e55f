"""Merges a batch into stored files on the cluster, as `engine/merging.py` does in the worker.

The worker learns only how many rows go from each run of marks, which is all that the new marks need.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import groupby

from workbench.engine.execution import rows, stream
from workbench.engine.expressions import (
    And,
    Coalesce,
    Column,
    Compare,
    Expression,
    In,
    IsNull,
    Literal,
    Not,
    Or,
)
from workbench.engine.extents import file_extents, may_hold, undecided
from workbench.engine.marks import marked, marks_of
from workbench.engine.merging import Removal
from workbench.engine.plan import (
    Aggregate,
    DataFile,
    Filter,
    Function,
    Join,
    Measure,
    Plan,
    Scan,
    Sort,
    SortKey,
    stored_name,
)
from workbench.engine.relation import Relation
from workbench.engine.rewriting import Rewriter, Stage
from workbench.engine.spark.scanning import POSITION, RunNumber
from workbench.engine.targets import Batch, Counts, no_samples
from workbench.engine.trees import only
from workbench.engine.types import BOOLEAN, INTEGER


class RemoteMerge:
    """It takes no samples: those are for trial runs, which are previews."""

    def __init__(self, stage: Stage, batch: Batch, removal: Removal) -> None:
        self.samples = no_samples()
        self._stage, self._batch, self._removal = stage, batch, removal
        self._fields, self._columns = batch.target.fields, removal.relation.plan.columns
        self._reads = tuple((column, stored_name(at)) for at, column in enumerate(self._columns))
        self._key = tuple(map(removal.relation.column, batch.target.key))
        self._run, self._position = Column.new(INTEGER), Column.new(INTEGER)

    def run(self, stored: Sequence[DataFile], mark: str) -> tuple[list[DataFile], Counts]:
        doomed = {file.path for file in stored if self._goes_whole(file)}
        doubtful = [file for file in stored if file.path not in doomed and self._may_change(file)]
        left, replaced, held_back = self._survey(doubtful)
        kept = list(self._kept([file for file in stored if file.path not in doomed], left))
        new = self._not_held_back(doubtful) if held_back else self._batch.files
        counts = Counts(
            deleted=_rows(stored) - _rows(kept) - replaced,
            replaced=replaced,
            added=_rows(new) - replaced,
            repeated=self._batch.repeated,
            held_back=held_back,
        )
        files = [*kept, *marked(new, [(mark, _rows(new))])]
        return list(Rewriter(self._stage, self._fields).compact(files)), counts

    def would_delete(self, stored: Sequence[DataFile], mark: str) -> bool:
        files = [file for file in stored if _has_any({mark}, file)]
        own = And((self._written_by({mark}, files), self._deleted(files)))
        counted = Aggregate(self._scan(files), (), (Measure.of(Function.COUNT, None, own),))
        return rows(counted, budget=self._stage.budget)[0][0] > 0

    def _goes_whole(self, file: DataFile) -> bool:
        if self._key and _has_any(self._removal.later, file):
            return False
        is_rerun = all(write in self._removal.reruns for write, _ in marks_of(file))
        return is_rerun or not undecided(self._removal.predicate, file_extents(file, self._reads))

    def _may_change(self, file: DataFile) -> bool:
        tests = (self._removal.predicate, *map(self._within_keys_of, self._batch.files if self._key else ()))
        return _has_any(self._removal.reruns, file) or may_hold(Or(tests), file_extents(file, self._reads))

    def _within_keys_of(self, new: DataFile) -> Expression:
        tests = []
        for column, extent in file_extents(
            new, [read for read in self._reads if read[0] in self._key]
        ).items():
            tests += [Compare("ge", column, extent.low)] * (extent.low is not None)
            tests += [Compare("le", column, extent.high)] * (extent.high is not None)
        return And(tuple(tests))

    def _scan(self, files: Sequence[DataFile]) -> Scan:
        return Scan(
            tuple(files), (*self._reads, (self._run, RunNumber.among(files)), (self._position, POSITION))
        )

    def _written_by(self, writes: Set[str], files: Sequence[DataFile]) -> Expression:
        runs = tuple(at for at, (write, _) in enumerate(marks_of(*files)) if write in writes)
        return In(self._run, runs) if runs else Or(())

    def _deleted(self, files: Sequence[DataFile]) -> Expression:
        cleaned = Coalesce((self._removal.predicate, Literal(False, BOOLEAN)))
        return Or((cleaned, self._written_by(self._removal.reruns, files)))

    def _new(self) -> tuple[Plan, tuple[Column, ...]]:
        new = Relation.scan(self._fields, self._batch.files)
        return new.plan, tuple(map(new.column, self._batch.target.key))

    def _fates(self, files: Sequence[DataFile]) -> tuple[Plan, Expression, Expression, Expression]:
        """The stored rows, and the tests of those that stay, are replaced, and hold a new row back."""
        plan: Plan = self._scan(files)
        found: Expression = Or(())
        if self._key:
            new, key = self._new()
            plan, found = (
                Join(plan, new, "left", tuple(zip(self._key, key, strict=True))),
                Not(IsNull(key[0])),
            )
        later, deleted = self._written_by(self._removal.later, files), self._deleted(files)
        holds = And((found, later))
        stays = Or((holds, And((Not(found), Not(deleted)))))
        return plan, stays, And((found, Not(later), Not(deleted))), holds

    def _survey(self, files: Sequence[DataFile]) -> tuple[dict[str, list[int]], int, int]:
        """The rows left in each run of each file, and the numbers replaced and held back."""
        if not files:
            return {}, 0, 0
        plan, *tests = self._fates(files)
        measures = tuple(Measure.of(Function.COUNT, None, test) for test in tests)
        found = rows(Aggregate(plan, (self._run,), measures), budget=self._stage.budget)
        staying, firsts = {run: count for run, count, _, _ in found}, RunNumber.among(files).firsts
        left = {
            file.path: [staying.get(firsts[file.path] + at, 0) for at in range(len(marks_of(file)))]
            for file in files
        }
        return left, sum(row[2] for row in found), sum(row[3] for row in found)

    def _kept(self, stored: Sequence[DataFile], left: dict[str, list[int]]) -> Iterator[DataFile]:
        """Adjacent files that lose some rows are rewritten together."""
        counts = {file.path: sum(left.get(file.path, [file.rows])) for file in stored}
        remaining = (file for file in stored if counts[file.path])
        for is_whole, adjacent in groupby(remaining, lambda file: counts[file.path] == file.rows):
            files = list(adjacent)
            if not is_whole:
                plan, stays, _, _ = self._fates(files)
                runs = (count for file in files for count in left[file.path])
                marks = zip((write for write, _ in marks_of(*files)), runs, strict=True)
                files = marked(self._write(Filter(plan, stays), self._columns), marks)
            yield from files

    def _not_held_back(self, stored: Sequence[DataFile]) -> list[DataFile]:
        new, key = self._new()
        assert isinstance(new, Scan)
        later = Filter(self._scan(stored), self._written_by(self._removal.later, stored))
        rivals = Aggregate(later, self._key, ())
        placed = Scan(new.files, (*new.reads, (self._position, POSITION)))
        return self._write(Join(placed, rivals, "anti", tuple(zip(key, self._key, strict=True))), new.columns)

    def _write(self, plan: Plan, columns: Sequence[Column]) -> list[DataFile]:
        in_order = Sort(only(plan, (self._position, *columns)), (SortKey(self._position),))
        return self._stage.write(self._fields, stream(only(in_order, columns), budget=self._stage.budget))


def _has_any(writes: Set[str], file: DataFile) -> bool:
    return any(write in writes for write, _ in file.marks)


def _rows(files: Sequence[DataFile]) -> int:
    return sum(file.rows for file in files)
