"""Makes new files from stored ones, keeping their rows' order and marks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import stream
from workbench.engine.expressions import In, IsNull, Not, Or
from workbench.engine.marks import marked, marks_of
from workbench.engine.plan import DataFile, stored_name
from workbench.engine.primary_keys import Mask
from workbench.engine.relation import Relation
from workbench.engine.types import Field

# So many small files in a row become one.
SMALL_FILES = 16
SMALL_ROWS = 2**16
SMALL_BYTES = 2**24


class Stage(Protocol):
    """Where new files wait for their commit."""

    budget: Budget

    def write(
        self, fields: Sequence[Field], tables: Iterable[pa.Table], partition_by: Sequence[str] = ()
    ) -> list[DataFile]: ...


@dataclass(frozen=True)
class Rewriter:
    stage: Stage
    fields: Sequence[Field]

    def read(self, file: DataFile, wanted: Mask) -> Tables:
        start = 0
        for table in self._stream([file]):
            yield table.filter(wanted[start : start + len(table)])
            start += len(table)

    def keep(self, file: DataFile, kept: Mask, rows: Tables | None = None) -> list[DataFile]:
        """`rows` are those that are kept, for one who has another way to them."""
        if kept.all():
            return [file]
        if not kept.any():
            return []
        marks = marks_of(file)
        ends = accumulate(rows for _, rows in marks)
        left = [
            (write, int(kept[end - rows : end].sum())) for (write, rows), end in zip(marks, ends, strict=True)
        ]
        return marked(self.stage.write(self.fields, rows or self.read(file, kept)), left)

    def without(self, file: DataFile, tests: Iterable[tuple[int, Callable[[Any], bool]]]) -> list[DataFile]:
        """Less the rows for which a test holds of the value at its place. It is asked once for each value."""
        kept, others = np.ones(file.rows, dtype=bool), Relation.scan(self.fields, [file])
        for at, test in tests:
            try:
                column = pq.read_table(file.path, columns=[stored_name(at)]).column(0)
            except pa.ArrowInvalid as error:
                raise UserError("A stored file is damaged.") from error
            if found := list(filter(test, pc.unique(column).drop_null().to_pylist())):
                kept &= ~pc.is_in(column, pa.array(found, column.type)).to_numpy()
                tested = others.plan.columns[at]
                others = others.where(Or((IsNull(tested), Not(In(tested, tuple(found))))))
        # Only the worker can make the test, but a cluster picks the rows out itself.
        budget = self.stage.budget
        return self.keep(file, kept, stream(others.plan, budget=budget) if budget.cluster else None)

    def compact(self, files: Iterable[DataFile]) -> Iterator[DataFile]:
        for is_small, adjacent in groupby(
            files, lambda file: file.rows < SMALL_ROWS and file.size < SMALL_BYTES
        ):
            run = list(adjacent)
            if is_small and len(run) >= SMALL_FILES:
                run = marked(self.stage.write(self.fields, self._stream(run)), marks_of(*run))
            yield from run

    def _stream(self, files: Sequence[DataFile]) -> Tables:
        return stream(Relation.scan(self.fields, files).plan, budget=self.stage.budget)
