"""Finds the rows inside a table that are labelled as totals, and add up the rows above them."""

import re
from collections import deque

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.reading.cells import Block
from workbench.engine.reading.remarks import is_value

TOTAL = re.compile(
    r"((grand|sub)[- ]?)?(totals?|totale|totaal|sum|summe|gesamt(summe)?|итого|[合总總小共] *[计計]|汇总)"
    r"( ?\(.*\)| general| [0-9]{4})? ?[:：]?",
    re.IGNORECASE,
)
_WORD = "tota|sum|gesamt|итого|[计計]|汇总"
# No firm is called so.
_PLAINLY = re.compile(r"(?i)sub[- ]?totals?|zwischensumme|sous-total|小 *[计計]")
_LABEL_COLUMNS = 3
_GROUPS = 100


def is_figure(cell: str) -> bool:
    return is_value(re.sub("[$€£¥]", "", cell))


def figures_of(text: str) -> list[float]:
    """What it is with a decimal point, and with a decimal comma. Anything else adds nothing."""
    sign = -1 if "-" in text or "(" in text else 1
    spellings = (re.sub(r"[^0-9.]", "", text), re.sub(r"[^0-9,]", "", text).replace(",", "."))
    return [sign * float(each) if re.fullmatch(r"[0-9]*\.?[0-9]+", each) else 0.0 for each in spellings]


class Subtotals:
    """Is given a table's blocks in order. If the first has no subtotals, the others are not searched."""

    def __init__(self) -> None:
        self._is_first, self._has_some = True, False
        self._places: list[int] = []
        """The columns that subtotals have figures in."""
        self._sum = np.zeros(0)
        self._starts = deque[np.ndarray](maxlen=_GROUPS)
        """The running sum at each earlier subtotal, since an outer group spans several."""

    def among(self, block: Block) -> list[int]:
        if not len(block.lines) or not (self._is_first or self._has_some):
            return []
        labelled = _labelled(block)
        if self._is_first:
            self._is_first = False
            inner = (row for row in labelled if row < len(block.lines) - 1)
            self._places = sorted({at for row in inner for at in _figure_places(block.row(row))})
            self._sum = np.zeros(2 * len(self._places))
        if not self._places:
            return []
        found = self._adding_up(block, labelled)
        # A firm may be called Total, and its figure may happen to be the sum of those before it.
        self._has_some |= len(found) > 1 or any(labelled[row] for row in found)
        return found if self._has_some else []

    def _adding_up(self, block: Block, labelled: dict[int, bool]) -> list[int]:
        figures = np.hstack([_column_figures(block.columns[at]) for at in self._places])
        last = next((at for at in reversed(range(len(figures))) if any(block.row(at))), None)
        found, done = [], 0
        for row, is_plain in labelled.items():
            self._sum, done = self._sum + figures[done:row].sum(axis=0), row
            sums = self._sum - np.array([np.zeros_like(self._sum), *self._starts])
            # What is shown may be rounded.
            close = np.isclose(sums, figures[row], rtol=1e-3 if is_plain else 1e-9, atol=0)
            fits = (close & (figures[row] != 0)).any(axis=1)
            is_grand = row == last and fits[0]
            is_empty = is_plain and not figures[row].any() and self._starts and np.allclose(sums[-1], 0)
            if (fits.any() or is_empty) and not is_grand:
                found.append(row)
                self._starts.append(self._sum)
                done += 1
        self._sum = self._sum + figures[done:].sum(axis=0)
        return found


def _figure_places(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if is_figure(cell)]


def _column_figures(column: pa.Array) -> np.ndarray:
    encoded = column.dictionary_encode()
    return np.array([figures_of(text) for text in encoded.dictionary.to_pylist()])[encoded.indices.to_numpy()]


def _labelled(block: Block) -> dict[int, bool]:
    """The rows with such a label, and for each whether that cannot be a mere name."""
    found: dict[int, bool] = {}
    for at, column in enumerate(block.columns[:_LABEL_COLUMNS]):
        labels = column.filter(pc.match_substring_regex(column, _WORD, ignore_case=True)).unique()
        labels = [each for each in labels.to_pylist() if _group_of(each.strip()) is not None]
        rows = np.flatnonzero(pc.is_in(column, pa.array(labels, column.type))) if labels else np.zeros(0, int)
        for row in rows.tolist():
            cells, above = block.row(row), block.row(max(row - 1, 0))
            group = _group_of(cells[at])
            is_named = bool(group) and any(group in block.row(each) for each in range(max(row - 3, 0), row))
            is_plain = is_named or bool(_PLAINLY.search(cells[at]))
            if is_plain or not (group or any(map(is_figure, cells[:at]))):
                found[row] = is_plain or any(
                    over and not cell and not is_figure(over) for cell, over in zip(cells, above, strict=True)
                )
    return dict(sorted(found.items()))


def _group_of(label: str) -> str | None:
    """`East` for `East Total`, nothing for `Total`, and None for what is no such label."""
    if TOTAL.fullmatch(label) or _PLAINLY.fullmatch(label):
        return ""
    word = r"(?:(?:sub[- ]?)?total|[合小] *[计計]|汇总)"
    found = re.fullmatch(rf"(?i)(.+?) ?{word}:?|{word}:? (?:for )?(.+)", label)
    return found[1] or found[2] if found else None
