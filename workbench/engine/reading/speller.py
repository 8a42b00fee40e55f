"""Spells a sheet's numbers and moments as Excel would in a CSV file, but with all their digits."""

import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.reading.looks import Look

_EXCEL_DIGITS = 15
# Rounded as Excel shows it, a result that has no more digits than this was exact but for binary arithmetic.
_MEANT_DIGITS = 12
# Outside these, a number with no format of its own gets an exponent.
_SMALLEST, _LARGEST = 1e-9, 2.0**63
_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}"


class Speller:
    def __init__(self, mark: str, keeps_noise: bool) -> None:
        self.mark, self.marked, self._keeps_noise = mark, False, keeps_noise
        self.rounded: tuple[str, str] | None = None

    def column(
        self, texts: pa.Array, floats: pa.Array, numeric: pa.Array, look: Look, exact: Mapping[int, str]
    ) -> pa.Array:
        texts = _shortened(texts.cast(pa.string()).fill_null(""), look)
        respelled = numeric
        if not (look.scale or look.has_exponent):
            odd = pc.or_(pc.not_equal(floats, pc.floor(floats)), pc.greater_equal(pc.abs(floats), _LARGEST))
            respelled = pc.and_kleene(numeric, odd)
        if (respelled := respelled.fill_null(False)).true_count:
            self.marked, numbers = True, floats.filter(respelled).dictionary_encode()
            spelled = pa.array([self._number(each, look) for each in numbers.dictionary.to_pylist()])
            texts = pc.replace_with_mask(texts, respelled, spelled.take(numbers.indices))
        if exact:
            rows = sorted(exact)
            where = np.isin(np.arange(len(texts)), rows)
            texts = pc.replace_with_mask(texts, where, pa.array([exact[row] for row in rows]))
        return texts

    def _number(self, number: float, look: Look) -> str:
        text, shown = repr(number), f"{number:.{_EXCEL_DIGITS}g}"
        is_noise = float(shown) != number and float(f"{number:.{_MEANT_DIGITS}g}") == float(shown)
        if is_noise and not self._keeps_noise:
            self.rounded, text = self.rounded or (text, shown), shown
        is_extreme = number and not (look.is_fixed or _SMALLEST <= abs(number) < _LARGEST)
        if look.has_exponent or is_extreme:
            text = f"{Decimal(text).normalize():e}"
        elif not re.search(r"e[-+](3[89]|[4-9]\d|\d{3})|n", text):
            whole, _, fraction = f"{Decimal(text):f}".partition(".")
            text = f"{whole}.{fraction.rstrip('0').ljust(look.scale, '0')}".rstrip(".")
        return text.replace(".", self.mark)


def _shortened(texts: pa.Array, look: Look) -> pa.Array:
    """Excel has only moments: a date is at midnight, and a time of day is on the day before its first."""
    moments = texts.filter(pc.match_substring_regex(texts, _MOMENT))
    if not len(moments) or look.is_text:
        return texts
    if not pc.starts_with(moments, "1899-12-31 ").false_count:
        return pc.replace_substring_regex(texts, r"^1899-12-31 ([0-9:.]+)$", r"\1")
    if not (look.has_time or pc.ends_with(moments, " 00:00:00").false_count):
        return pc.replace_substring_regex(texts, r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", r"\1")
    return texts
