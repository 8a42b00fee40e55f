"""Settles a column's type: every notation is tried on all its values, and drops out at its first misfit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.errors import UserError
from workbench.engine.reading.amounts import Amount
from workbench.engine.reading.dates import Moment, date_styles
from workbench.engine.reading.headers import Header
from workbench.engine.reading.notation import Cell, Notation, Truth, Values, may_hold
from workbench.engine.reading.numbers import Number
from workbench.engine.reading.options import Ambiguous, ReadOptions
from workbench.engine.reading.report import Tally, counted, quoted
from workbench.engine.types import BOOLEAN, TEXT, Field, Type

ERRORS = {
    "NA": "#N/A",
    "Div0": "#DIV/0!",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Value": "#VALUE!",
}
"""A spreadsheet's errors, by fastexcel's names for them."""
_ERRORS = pa.array(ERRORS.values())
_MISSING = pa.array(["NA", "N/A", "NAN", "NULL", *ERRORS.values()])


def without(texts: pa.Array, where: pa.Array) -> pa.Array:
    return pc.if_else(where, None, texts) if where.true_count else texts


def _is_missing(texts: pa.Array) -> pa.Array:
    if not any(may_hold(texts, character) for character in "Nn#"):
        return pa.array(np.zeros(len(texts), bool))
    return pc.is_in(pc.ascii_upper(texts), _MISSING)


@dataclass(frozen=True)
class Conversion:
    field: Field
    notation: Notation | None
    notes: list[str]

    @property
    def converts_times(self) -> bool:
        return isinstance(self.notation, Moment) and self.notation.has_offsets

    def apply(self, column: pa.DictionaryArray) -> pa.Array:
        texts, type = column.dictionary, self.field.type
        if type == TEXT:
            return texts.cast(arrow_type(TEXT)).take(column.indices)
        present = pc.and_not(texts.is_valid(), _is_missing(texts))
        if not self.notation or not present.true_count:
            return pa.nulls(len(column), arrow_type(type))
        if not present.false_count:
            return self.notation.convert(texts, type).take(column.indices)
        values = self.notation.convert(texts.filter(present), type)
        places = pa.array(np.cumsum(present) - 1, mask=~np.asarray(present))
        return values.take(places).take(column.indices)


class Survey:
    def __init__(self, header: Header, options: ReadOptions, timezone: str, unit: str = "Line") -> None:
        self.header, self.timezone, self.unit = header, timezone, unit
        self._notations = list(_notations(header, options, timezone))
        self._empty = True
        self._missing, self._errors = 0, Tally()
        self._first: Cell | None = None
        self._misfit: Cell | None = None
        """The value that ended the notation which lasted longest."""

    @property
    def is_filler(self) -> bool:
        """Whether the column comes only from a spare separator."""
        return self._empty and not self.header.written.strip() and not self.header.wanted

    @property
    def is_untyped(self) -> bool:
        return not self._first and not self.header.wanted

    @property
    def numbers(self) -> list[Number]:
        """The notations for numbers that fit, unless the column is one of dates."""
        if any(isinstance(notation, Moment) for notation in self._notations):
            return []
        return [notation for notation in self._notations if isinstance(notation, Number)]

    def add(self, column: pa.DictionaryArray, lines: np.ndarray) -> None:
        texts = column.dictionary
        self._empty &= texts.null_count == len(texts)
        if not self._notations:
            return
        if (missing := _is_missing(texts)).true_count:
            failed = lines[np.asarray(pc.is_in(texts, _ERRORS).take(column.indices))]
            self._missing += missing.take(column.indices).true_count - len(failed)
            if len(failed):
                self._errors.add(int(failed[0]), len(failed))
        if len(texts := without(texts, missing).drop_null()):
            self._admit(Values(texts, column, lines))

    def settle(self, mark: str) -> Conversion:
        name, wanted = self.header.name, self.header.wanted
        if not self._first:
            return Conversion(Field(name, wanted or TEXT), None, [])
        notation = self._choose(mark)
        outcome = notation.settle() if notation else self._misfit or self._first
        if isinstance(outcome, Type) and not (outcome == BOOLEAN and self._missing and not wanted):
            return Conversion(Field(name, outcome), notation, list(self._notes(notation)))
        if isinstance(outcome, Cell) and wanted:
            raise self._refusal(outcome)
        notes = []
        if isinstance(outcome, Cell) and (notation or outcome != self._first):
            notes = [f"{quoted(name)} is text because of {quoted(outcome.text)} on line {outcome.line:,}."]
        return Conversion(Field(name, TEXT), None, notes)

    def place(self, cell: Cell) -> str:
        return f"{self.unit} {cell.line:,} has {quoted(cell.text)} in {quoted(self.header.name)}"

    def _admit(self, values: Values) -> None:
        self._first = self._first or values.cell(0)
        for notation in list(self._notations):
            if misfit := notation.admit(values):
                self._drop(notation, misfit)
        if not self._notations and self._misfit and self.header.wanted:
            raise self._refusal(self._misfit)

    def _drop(self, notation: Notation, misfit: Cell) -> None:
        self._notations.remove(notation)
        if not self._misfit or misfit.line > self._misfit.line:
            self._misfit = misfit

    def _choose(self, mark: str) -> Notation | None:
        for number in self.numbers:
            if number.mark != mark and number.marked:
                self._notations.remove(number)
                self._misfit = number.marked
        moments = [notation for notation in self._notations if isinstance(notation, Moment)]
        if len(moments) > 1 and moments[0].style.first and (cell := moments[0].telling):
            formats = [moment.style.spelled for moment in moments]
            raise Ambiguous(
                f"{self.place(cell)}, and no value there shows whether the day or the month comes first. "
                f"Choose the date format (--date-format {' or '.join(formats)}).",
                "date_format",
                [
                    (m.style.spelled, f"{str(m.style.first).title()} first: {m.style.spelled}")
                    for m in moments
                ],
            )
        return next(iter(self._notations), None)

    def _notes(self, notation: Notation | None) -> Iterator[str]:
        name = quoted(self.header.name)
        if self._missing:
            yield f"Read NA, N/A, NaN or NULL as NULL in {counted(self._missing, 'cell')} of {name}."
        if self._errors.count:
            yield f"Read errors such as #N/A or #DIV/0! in {name} as NULL: {self._errors.text('cell')}."
        if isinstance(notation, Amount) and notation.sign == "%":
            yield f"Read the percentages in {name} as numbers: 5% is 0.05."
        elif isinstance(notation, Amount):
            yield f"Read the amounts in {name} as numbers. All are in {notation.sign}."
        if isinstance(notation, Number) and notation.grouped:
            yield f"Read values such as {quoted(notation.grouped.text)} in {name} as grouped in thousands."
        if isinstance(notation, Number) and notation.shortened:
            yield (
                f"{name} has values such as {quoted(notation.shortened.text)}. If they are IDs, Excel has "
                "dropped their last digits: load the workbook, or the file from before Excel saved it."
            )
        if isinstance(notation, Moment):
            if notation.style.first:
                yield f"Read the dates in {name} as {notation.style.spelled}."
            if notation.has_short_years:
                yield f"Read the two-digit years in {name} as 1969 to 2068."
            if notation.has_offsets:
                yield f"Converted the times with an offset in {name} to {self.timezone}."

    def _refusal(self, cell: Cell) -> UserError:
        header = self.header
        whose = "chosen" if header.chosen else "stored"
        mend = "choose another type (--type)" if header.chosen else "replace the table"
        hint = " name the date format (--date-format)," if header.wanted and header.wanted.is_temporal else ""
        return UserError(
            f"{self.place(cell)}, which does not fit the {whose} type, {header.wanted}. "
            f"Correct the value, have it read as NULL (--null),{hint} or {mend}."
        )


def _notations(header: Header, options: ReadOptions, timezone: str) -> Iterator[Notation]:
    """Of those that fit, the first wins."""
    wanted = header.wanted
    if not wanted or wanted.is_temporal:
        yield from (Moment(s, wanted, timezone) for s in date_styles(options.date_format, bool(wanted)))
    if header.is_string and not wanted:
        return
    if not wanted or wanted.is_number:
        yield from (Number(mark, header) for mark in options.decimal or ".,")
        yield from (Amount(mark, header, bool(options.decimal)) for mark in options.decimal or ".,")
    if not wanted or wanted == BOOLEAN:
        yield Truth()
