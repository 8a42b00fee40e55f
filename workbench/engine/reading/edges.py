"""A row of units under the header, subtotals, and totals at the end: the user is asked about each."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from workbench.engine.reading.cells import Block
from workbench.engine.reading.options import Ambiguous, ReadOptions
from workbench.engine.reading.remarks import is_value
from workbench.engine.reading.report import Tally, quoted
from workbench.engine.reading.subtotals import TOTAL, Subtotals, figures_of, is_figure

_SAMPLE_ROWS = 20
# No firm is called so, and with subtotals above it the row neither adds up nor looks unlike the others.
_GRAND = re.compile(r"grand|gesamtsumme|[总總] *[计計]", re.IGNORECASE)
_MEASURE = (
    r"[%‰$€£¥]|°[CF]?|[kcmµ]?[mgl][²³23]?|m[lL]|L|t|lbs?|oz|ft|in|mi|m?s|sec|min|h|hrs?|[kM]?Wh?|[khM]?Pa|bar"
    r"|k?(EUR|USD|GBP|CNY|RMB|CHF|JPY)|(?i:pcs|pieces|units?|each|count|days|hours|years|percent|euros?|dollars)"
    r"|(?i:[ymd]{2,4}[-./][ymd]{2}[-./][ymd]{2,4})|万?元|[个件台吨米天人次岁]|千克|公斤"
)
_UNIT = re.compile(rf"(in )?({_MEASURE})(/({_MEASURE}))?")
_BRACKETED = re.compile(r"[(\[（].{1,20}[)\]）]")
_NO_VALUE = re.compile(r"(?i)\W*(none|null|blank|empty|unknown|missing|n/?a|not set)?\W*")


class Edges:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.notes: list[str] = []
        self._first_rows: list[list[str]] = []
        self._held: Block | None = None

    def trim(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Leaves out a row of units, and holds back a last row that may be totals."""
        before = None
        for block in (each for each in self._without_subtotals(blocks) if len(each.lines)):
            if before is None:
                block = self._without_units(block)
            else:
                yield before
            before = block
        if before is None:
            return
        at = next((at for at in reversed(range(len(before.lines))) if any(before.row(at))), None)
        if at is not None and _may_be_totals(before.row(at)):
            self._held, before = before[at:], before[:at]
        yield before

    def last_row(self, staged: Callable[[], Iterator[pa.RecordBatch]], count: int) -> Block | None:
        """The row that was held back, if it is to be loaded. `staged` gives the `count` rows above it."""
        if not self._held or not count:
            return self._held
        cells, line = self._held.row(0), int(self._held.lines[0])
        if self._are_totals(cells, staged, count):
            return None if self._skips("totals", line, cells) else self._held
        if _is_labelled(cells):
            if self._options.totals == "skip" and self._skips("totals", line, cells):
                return None
            self.notes.append(f"Line {line:,} was loaded like any other: it does not add up the rows above.")
        return self._held

    def _without_subtotals(self, blocks: Iterable[Block]) -> Iterator[Block]:
        subtotals, tally, skips = Subtotals(), Tally(), False
        for block in blocks:
            if found := subtotals.among(block):
                line = int(block.lines[found[0]])
                skips = self._choice("totals", "subtotals", line, block.row(found[0])) == "skip"
                tally.add(line, len(found))
            yield block.without(found) if found and skips else block
        if tally.count:
            self.notes.append(f"{'Skipped' if skips else 'Loaded'} {tally.text('subtotal row')}.")

    def _without_units(self, block: Block) -> Block:
        first, *rest = self._first_rows = [block.row(at) for at in range(min(len(block.lines), _SAMPLE_ROWS))]
        over_values = [cell for at, cell in enumerate(first) if cell and _are_values(rest, at)]
        others = [cell for at, cell in enumerate(first) if cell and not _are_values(rest, at)]
        units = [cell for cell in over_values if _is_unit(cell)]
        # `Al,kg` is more likely a row with a slip in it.
        alone = len(units) == 1 and any(not (_is_unit(cell) or _NO_VALUE.fullmatch(cell)) for cell in others)
        if not units or alone or any(map(is_value, first)) or 2 * len(units) < len(over_values):
            return block
        return block[1:] if self._skips("units", int(block.lines[0]), first) else block

    def _are_totals(
        self, cells: list[str], staged: Callable[[], Iterator[pa.RecordBatch]], count: int
    ) -> bool:
        rows = [row for row in self._first_rows[:count] if any(row)]
        full = [all(row[at] for row in rows) for at in range(len(cells))]
        figures = [at for at, cell in enumerate(cells) if is_figure(cell)]
        if not _is_labelled(cells):
            return count > 2 and full[0] and all(_add_up(cells, figures, staged, 1e-9))
        # A firm may be called Total, but its row looks like the others.
        label = next(at for at, cell in enumerate(cells) if cell)
        if _GRAND.match(cells[label]):
            return True
        gaps = any(full[at] and not cell and not _are_values(rows, at) for at, cell in enumerate(cells))
        return _are_values(rows, label) or gaps or any(_add_up(cells, figures, staged, 1e-3))

    def _skips(self, what: str, line: int, cells: Sequence[str]) -> bool:
        skips = self._choice(what, what, line, cells) == "skip"
        self.notes.append(f"{'Skipped' if skips else 'Loaded'} the {what} on line {line:,}: {_shown(cells)}.")
        return skips

    def _choice(self, option: str, what: str, line: int, cells: Sequence[str]) -> str:
        if not (choice := getattr(self._options, option)):
            raise Ambiguous(
                f"Line {line:,} looks like a row of {what}: {_shown(cells)}. "
                f"Say whether to leave it out (--{option} skip or --{option} keep).",
                option,
                [("skip", "Leave it out"), ("keep", "Load it as a row")],
            )
        return str(choice)


def _shown(cells: Sequence[str]) -> str:
    return quoted(", ".join(filter(None, cells)))


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell) or (_BRACKETED.fullmatch(cell) and not _NO_VALUE.fullmatch(cell)))


def _are_values(rows: Sequence[Sequence[str]], at: int) -> bool:
    cells = [row[at] for row in rows if row[at] and not TOTAL.fullmatch(row[at])]
    return bool(cells) and all(map(is_value, cells))


def _is_labelled(cells: Sequence[str]) -> bool:
    return bool(TOTAL.fullmatch(next(filter(None, cells))))


def _may_be_totals(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    if _is_labelled(cells):
        return any(map(is_figure, filled))
    return not cells[0] and all(map(is_figure, filled))


def _add_up(
    cells: Sequence[str], places: Sequence[int], staged: Callable[[], Iterator[pa.RecordBatch]], slack: float
) -> Iterator[bool]:
    """For each place, whether its cell is the column's sum, under either decimal mark."""
    for at in places:
        sums = np.zeros(2)
        for batch in staged():
            column = batch.column(at)
            figures = np.array([figures_of(text or "") for text in column.dictionary.to_pylist()])
            sums += np.bincount(column.indices.to_numpy(), minlength=len(figures)) @ figures
        pairs = zip(sums, figures_of(cells[at]), strict=True)
        yield any(total and math.isclose(found, total, rel_tol=slack) for found, total in pairs)
