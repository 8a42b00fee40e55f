"""Numbers, written with a decimal point or a decimal comma."""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.fitting import FLOAT_DIGITS, INTEGER_DIGITS
from workbench.engine.reading.headers import Header
from workbench.engine.reading.notation import Cell, Values, may_hold
from workbench.engine.types import FLOAT, INTEGER, MAX_PRECISION, Kind, Type, decimal

_SPACES = " \u00a0\u202f\u2009'’"
_SHORT_PRECISION = 18
_SHORTENED = re.compile(r"[1-9][.,][0-9]{1,5}E\+(1[1-9]|2[0-9])")
# No float needs more digits than this to be told from its neighbours.
_LONGEST_FLOAT = 17


def _pattern(mark: str, leading_zeros: bool) -> str:
    whole = [
        "[0-9]+" if leading_zeros else "0|[1-9][0-9]*",
        f"[1-9][0-9]{{0,2}}(?:[{',' if mark == '.' else '.'}][0-9]{{3}})+",
        f"[1-9][0-9]{{0,2}}(?:[{_SPACES}][0-9]{{3}})+",
        *(["[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"] if mark == "." else []),
    ]
    digits = f"(?:{'|'.join(whole)})(?:[{mark}][0-9]+)?|[{mark}][0-9]+"
    amount = f"(?:{'|'.join(whole)})[{mark}][0-9]+"
    signed = f"[-+−]?(?:(?:{digits})(?:[eE][-+]?[0-9]{{1,3}})?|[iI]nf|Infinity)"
    # Accountants write a negative amount in brackets, or with the minus after it.
    return rf"^(?:{signed}|\({amount}\)|{amount}-)$"


class Number:
    def __init__(self, mark: str, header: Header) -> None:
        self.mark, self.wanted, self.chosen = mark, header.wanted, header.chosen
        self._pattern = _pattern(mark, leading_zeros=header.chosen)
        self.marked: Cell | None = None
        """A value with a point or a comma, which the other decimal mark would not read alike."""
        self.grouped: Cell | None = None
        self.written_scale = 0
        self._all_pointed, self._negative = True, False
        self._whole = self._scale = self._digits = 0
        self._widest = self._finest = self._longest = Cell(0, "")
        self._plus: Cell | None = None
        self._floating: Cell | None = None
        self._beyond_integer: Cell | None = None
        self._beyond_float: Cell | None = None

    @property
    def shortened(self) -> Cell | None:
        """A value that looks like a long ID which Excel has rounded on saving."""
        cell = self._floating
        return cell if cell and _SHORTENED.fullmatch(cell.text) else None

    def admit(self, values: Values) -> Cell | None:
        if _are_plain_digits(values.texts):
            self._measure_digits(values)
            return None
        return self._admit_any(values)

    def _admit_any(self, values: Values) -> Cell | None:
        if misfit := values.first_unlike(self._pattern):
            return misfit
        texts = values.texts
        self.marked = self.marked or values.first(_holds(texts, ".,"))
        self.grouped = self.grouped or values.first(_holds(texts, self._group_marks))
        self._plus = self._plus or values.first(pc.starts_with(texts, "+"))
        plain = self._plain(texts)
        floating = _holds(plain, "eEn")
        if floating.any():
            self._floating = self._floating or values.first(floating)
            if misfit := values.first(_out_of_range(plain)):
                return misfit
            plain = pc.if_else(floating, "0", plain)
        self._measure(plain, values)
        return None

    def settle(self) -> Type | Cell:
        if self.wanted and not (misfit := self._misfit(self.wanted)):
            return self.wanted
        if self.chosen and misfit:
            return misfit
        if self._floating:
            return self._misfit(FLOAT) or FLOAT
        if self.written_scale == 0 and self._plus and not (self._negative or self.wanted):
            # Telephone numbers.
            return self._plus
        if self.written_scale == 0 or (self.written_scale == 1 and self._all_pointed and not self._scale):
            return self._beyond_integer or INTEGER
        if (precision := self._whole + self.written_scale) > MAX_PRECISION:
            return self._widest if self._whole > self.written_scale else self._finest
        return decimal(
            _SHORT_PRECISION if precision <= _SHORT_PRECISION else MAX_PRECISION, self.written_scale
        )

    def convert(self, texts: pa.Array, type: Type) -> pa.Array:
        plain = self._plain(texts)
        if self.written_scale > type.scale and type != FLOAT:
            plain = pc.replace_substring_regex(plain, r"\.0*$|(\.[0-9]*[1-9])0+$", r"\1")
            plain = pc.if_else(pc.is_in(plain, pa.array(["", "-"])), "0", plain)
        return plain.cast(arrow_type(type))

    @property
    def _group_marks(self) -> str:
        return _SPACES + ("," if self.mark == "." else ".")

    def _plain(self, texts: pa.Array) -> pa.Array:
        """With a point, and without grouping or a plus sign."""
        for old, new in (*((mark, "") for mark in self._group_marks), (",", "."), ("−", "-")):
            if may_hold(texts, old):
                texts = pc.replace_substring(texts, old, new)
        if may_hold(texts, "(") or (may_hold(texts, "-") and pc.ends_with(texts, "-").true_count):
            texts = pc.replace_substring_regex(texts, r"^\(?(.+)[-)]$", r"-\1")
        if self.wanted and self.wanted != FLOAT and (scaled := _holds(texts, "eE")).any():
            expanded = [f"{Decimal(text):f}" for text in texts.filter(scaled).to_pylist()]
            texts = pc.replace_with_mask(texts, scaled, pa.array(expanded))
        return pc.ascii_ltrim(texts, "+")

    def _measure_digits(self, values: Values) -> None:
        """Most blocks hold nothing wider than the last did."""
        longest = pc.max(pc.binary_length(values.texts)).as_py()
        if longest > min(self._whole, FLOAT_DIGITS):
            self._measure(values.texts, values)
        self._all_pointed = False

    def _measure(self, plain: pa.Array, values: Values) -> None:
        negative = pc.starts_with(plain, "-").to_numpy(zero_copy_only=False)
        digits = pc.ascii_ltrim(plain, "-0")
        length, point = pc.binary_length(digits).to_numpy(), pc.find_substring(digits, ".").to_numpy()
        pointed = point >= 0
        whole = np.where(pointed, point, length)
        scale = np.where(pointed, pc.binary_length(pc.ascii_rtrim(digits, "0")).to_numpy() - point - 1, 0)
        self._negative |= bool(negative.any())
        self._all_pointed &= bool(pointed.all())
        if whole.max() > self._whole:
            self._whole, self._widest = int(whole.max()), values.cell(int(whole.argmax()))
        if scale.max() > self._scale or not self._finest.text:
            self._scale, self._finest = int(scale.max()), values.cell(int(scale.argmax()))
        self.written_scale = max(self.written_scale, int((length - whole - pointed).max()))
        if length.max() > FLOAT_DIGITS:
            self._measure_long(digits, whole, negative, values)

    def _measure_long(
        self, digits: pa.Array, whole: np.ndarray, negative: np.ndarray, values: Values
    ) -> None:
        significant = pc.binary_length(pc.ascii_trim(pc.replace_substring(digits, ".", ""), "0")).to_numpy()
        if significant.max() > self._digits:
            self._digits, self._longest = int(significant.max()), values.cell(int(significant.argmax()))
        start = pc.utf8_slice_codeunits(digits, 0, INTEGER_DIGITS)
        over = np.asarray(pc.greater(start, pc.if_else(negative, str(2**63), str(2**63 - 1))))
        beyond = (whole > INTEGER_DIGITS) | ((whole == INTEGER_DIGITS) & over)
        self._beyond_integer = self._beyond_integer or values.first(beyond)
        if not self._beyond_float:
            large = (whole > FLOAT_DIGITS + 1) | (
                (whole > FLOAT_DIGITS) & np.asarray(pc.greater(digits, str(2**53)))
            )
            rounded = (int(at) for at in np.flatnonzero(large) if _is_rounded(digits[at].as_py()))
            self._beyond_float = next(map(values.cell, rounded), None)

    def _misfit(self, type: Type) -> Cell | None:
        if type == FLOAT:
            too_long = self._digits > _LONGEST_FLOAT and not self.chosen
            return self._beyond_float or (self._longest if too_long else None)
        if self._floating:
            return self._floating
        if self._scale > type.scale:
            return self._finest
        if type.kind is Kind.INTEGER:
            return self._beyond_integer
        return self._widest if self._whole > type.precision - type.scale else None


def _are_plain_digits(texts: pa.Array) -> bool:
    """The commonest numbers, known without a pattern."""
    if pc.ascii_is_decimal(texts).false_count:
        return False
    return not pc.not_equal(texts.filter(pc.starts_with(texts, "0")), "0").true_count


def _holds(texts: pa.Array, characters: str) -> np.ndarray:
    found = np.zeros(len(texts), bool)
    for character in characters:
        if may_hold(texts, character):
            found |= np.asarray(pc.match_substring(texts, character))
    return found


def _out_of_range(plain: pa.Array) -> np.ndarray:
    """Where a float would be infinite or zero, and the number is not."""
    numbers = plain.cast(pa.float64()).to_numpy()
    has_digits = np.asarray(pc.match_substring_regex(plain, "^[^eE]*[1-9]"))
    return has_digits & (np.isinf(numbers) | (numbers == 0))


def _is_rounded(digits: str) -> bool:
    number = float(digits)
    return Decimal(digits) not in (Decimal(number), Decimal(repr(number)))
