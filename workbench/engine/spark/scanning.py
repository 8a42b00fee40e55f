"""Reads a scan's files, and tells where in them each row stands."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import PurePath

from sqlglot import exp

from workbench.engine.marks import marks_of
from workbench.engine.plan import DataFile, Scan
from workbench.engine.spark.dialect import fill, literal, selected, values
from workbench.engine.sql.terms import named
from workbench.engine.types import INTEGER, Type

POSITION = "position"
"""Stands in a `Scan` for a column's name in the files, and reads the row's place in the scan."""

View = Callable[[Sequence[str], Mapping[str, Type]], str]
"""Names a table that has those files' columns, and each row's `file_name` and `row_index`."""


class RunNumber(str):
    """Like `POSITION`, but reads which of the runs in `marks_of(*files)` the row is in."""

    firsts: Mapping[str, int]

    @classmethod
    def among(cls, files: Sequence[DataFile]) -> "RunNumber":
        number = cls("run")
        firsts = accumulate((len(marks_of(file)) for file in files), initial=0)
        number.firsts = {file.path: first for file, first in zip(files, firsts, strict=False)}
        return number


def scanned(scan: Scan, view: View, in_order: bool) -> tuple[exp.Select, exp.Expr | None]:
    """The rows, and their position if it is asked for."""
    if not scan.files:
        nulls = (named(literal(None, column.type), column) for column in scan.columns)
        return selected(nulls, None).where(exp.false(), copy=False), None
    runs = next((name for _, name in scan.reads if isinstance(name, RunNumber)), None)
    stored = {name: column.type for column, name in scan.reads if name not in (POSITION, runs)}
    paths = list(dict.fromkeys(file.path for file in scan.files))
    needs_place = in_order or any(name == POSITION for _, name in scan.reads)
    is_listed = runs or len(paths) < len(scan.files) or (needs_place and len(paths) > 1)
    position = fill("start_ + row_index" if is_listed else "row_index")
    terms = (named(position.copy() if name == POSITION else exp.column(name), c) for c, name in scan.reads)
    select = selected(terms, exp.table_(view(paths, stored)))
    if is_listed:
        on = fill("file_name = listed_name AND row_index >= low AND row_index < high")
        select.append("joins", exp.Join(this=_listed(scan.files, runs), on=on))
    return select, position if in_order else None


def _listed(files: Sequence[DataFile], runs: RunNumber | None) -> exp.Expr:
    rows, start = [], 0
    for file in files:
        sizes = [size for _, size in marks_of(file)] if runs else [file.rows]
        for at, (size, end) in enumerate(zip(sizes, accumulate(sizes), strict=True)):
            numbers = (start, end - size, end, runs.firsts[file.path] + at if runs else 0)
            rows.append([exp.convert(PurePath(file.path).name), *(literal(n, INTEGER) for n in numbers)])
        start += file.rows
    return values(rows, "listed", ("listed_name", "start_", "low", "high", "run"))
