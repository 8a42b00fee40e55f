"""Percentages and money, which a CSV file spells with a sign and a workbook holds as plain numbers."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.reading.headers import Header
from workbench.engine.reading.notation import Cell, Values
from workbench.engine.reading.numbers import Number
from workbench.engine.types import Type

_SIGN = re.compile("[%$€£¥￥₹₩₽]")
_GAP = "[ \u00a0\u202f]*"
_DIGITS = "[0-9.,](?:[0-9., \u00a0\u202f'’]*[0-9])?"
_WHOLE_THOUSANDS = "^[-(]?[$£¥￥][ (-]*[1-9][0-9]{0,2},[0-9]{3}[)]?$"


def _pattern(sign: str) -> str:
    after = f"{_DIGITS}{_GAP}[{sign}]"
    if sign == "%":
        return rf"^(?:[-+−]?{after}|\({after}\))$"
    before = f"[{sign}]{_GAP}"
    either = f"(?:{before}{_DIGITS}|{after})"
    # Excel's accounting format writes zero as a dash.
    return rf"^(?:[-+−]?{either}|\({either}\)|{before}(?:-{_DIGITS}|\({_DIGITS}\)|-)|-{_GAP}[{sign}])$"


class Amount(Number):
    """Every value has the same sign, so that none is lost by leaving it out."""

    def __init__(self, mark: str, header: Header, is_mark_known: bool) -> None:
        super().__init__(mark, header)
        self._guesses_comma = mark == "," and not is_mark_known
        self.sign = ""

    def admit(self, values: Values) -> Cell | None:
        if not self.sign:
            if not (found := _SIGN.search(values.texts[0].as_py())):
                return values.cell(0)
            self.sign = found[0]
        misfit = values.first_unlike(_pattern(self.sign))
        if not misfit and self._guesses_comma:
            misfit = values.first(pc.match_substring_regex(values.texts, _WHOLE_THOUSANDS))
        return misfit or self._admit_any(
            replace(values, texts=self._bare(values.texts), written=values.texts)
        )

    def convert(self, texts: pa.Array, type: Type) -> pa.Array:
        return super().convert(self._bare(texts), type)

    def _bare(self, texts: pa.Array) -> pa.Array:
        texts = pc.replace_substring_regex(texts, f"{_GAP}[{self.sign}]{_GAP}", "")
        texts = pc.replace_substring_regex(texts, r"^\((.+)\)$", r"-\1")
        return pc.if_else(pc.equal(texts, "-"), "0", texts)

    def _plain(self, texts: pa.Array) -> pa.Array:
        plain = super()._plain(texts)
        if self.sign != "%":
            return plain
        # The point is moved in the text, where nothing is rounded.
        padded = pc.replace_substring_regex(plain, r"^(-?)([0-9]*)\.?([0-9]*)$", r"\1000\2.\3")
        return pc.replace_substring_regex(padded, r"([0-9]{2})\.", r".\1")
