"""A column that comes with an Arrow type, as a column of one of ours."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types as kinds

from workbench.engine.arrow import arrow_type
from workbench.engine.errors import UserError
from workbench.engine.reading.dates import local_times
from workbench.engine.reading.headers import Header
from workbench.engine.reading.report import counted, quoted
from workbench.engine.reading.source import Source
from workbench.engine.reading.survey import Conversion, Survey, without
from workbench.engine.spelling import column_text
from workbench.engine.types import (
    BOOLEAN,
    DATE,
    FLOAT,
    INTEGER,
    MAX_PRECISION,
    TEXT,
    TIMESTAMP,
    Field,
    Type,
    decimal,
)

_TYPES = (
    (kinds.is_integer, INTEGER),
    (kinds.is_floating, FLOAT),
    (kinds.is_boolean, BOOLEAN),
    (kinds.is_date, DATE),
    (kinds.is_timestamp, TIMESTAMP),
    *((is_kind, TEXT) for is_kind in (kinds.is_string, kinds.is_large_string, kinds.is_string_view)),
    *((is_kind, TEXT) for is_kind in (kinds.is_binary, kinds.is_large_binary, kinds.is_binary_view)),
    *((is_kind, TEXT) for is_kind in (kinds.is_time, kinds.is_null, pa.uuid().equals)),
)
_UNSIGNED = decimal(MAX_PRECISION, 0)


class TypedColumn:
    """`check` sees every value, then `settle` gives the field, and then `convert` may be used."""

    def __init__(self, header: Header, type: pa.DataType, source: Source) -> None:
        self.header, self._source = header, source
        self._given = _value_type(type)
        self._type = self._own_type()
        self._nans = 0
        self._zoned = False
        self._survey: Survey | None = None
        self._conversion: Conversion | None = None
        wanted = header.wanted
        grows = wanted and wanted.is_number and self._type.is_number and not header.chosen
        if wanted and wanted != self._type and not grows:
            options = source.options.model_copy(update={"decimal": self._mark})
            self._survey = Survey(header, options, source.timezone, unit="Row")

    @property
    def converts_times(self) -> bool:
        return self._zoned or bool(self._conversion and self._conversion.converts_times)

    def check(self, values: pa.Array, rows: np.ndarray) -> None:
        values = values.cast(self._given)
        if self._given == pa.uint64() and (pc.max(values).as_py() or 0) >= 2**63:
            self._type = _UNSIGNED
        if self._type == FLOAT:
            self._nans += pc.is_nan(values.cast(pa.float64())).true_count
        if self._type == TIMESTAMP and self._given.tz and values.null_count < len(values):
            self._zoned = self.header.wanted != TEXT
        try:
            if self._survey:
                self._survey.add(self._texts(values), rows)
            else:
                self._own_values(values)
        except (pa.ArrowInvalid, OverflowError):
            raise UserError(
                f"The column {quoted(self.header.name)} ({self._given}) has a value between rows {rows[0]:,} "
                f"and {rows[-1]:,} that {self._type} cannot hold exactly. "
                + ("Leave it out of the file." if self._type == TEXT else "Load it as text (--type).")
            ) from None

    def settle(self) -> Field:
        if not self._survey:
            return Field(self.header.name, self._type)
        self._conversion = self._survey.settle(self._mark)
        return self._conversion.field

    def convert(self, values: pa.Array) -> pa.Array:
        values = values.cast(self._given)
        return self._conversion.apply(self._texts(values)) if self._conversion else self._own_values(values)

    def notes(self) -> Iterator[str]:
        name = quoted(self.header.name)
        if self._nans:
            yield f"Read NaN as NULL in {counted(self._nans, 'cell')} of {name}."
        if self._zoned:
            yield f"Converted the times in {name} to {self._source.timezone}."
        if self._conversion:
            yield from self._conversion.notes

    @property
    def _mark(self) -> str:
        return (self._type == TEXT and self._source.options.decimal) or "."

    def _own_type(self) -> Type:
        given = self._given
        if kinds.is_decimal(given):
            return (
                decimal(min(given.precision, MAX_PRECISION), given.scale)
                if given.scale <= MAX_PRECISION
                else TEXT
            )
        if type := next((type for is_kind, type in _TYPES if is_kind(given)), None):
            return type
        raise UserError(
            f"The column {quoted(self.header.name)} has the type {given}, which a table cannot hold. "
            "Save the file with that column as text or numbers, or without it."
        )

    def _own_values(self, values: pa.Array) -> pa.Array:
        if self._type == TIMESTAMP and self._given.tz:
            values = local_times(values, self._source.timezone)
        if self._given == pa.uuid():
            values = pa.array(
                [raw and str(UUID(bytes=raw)) for raw in values.storage.to_pylist()], pa.string()
            )
        values = values.cast(arrow_type(self._type))
        if self._type == FLOAT:
            return without(values, pc.is_nan(values).fill_null(False))
        if self._type == TEXT:
            values.validate(full=True)
            return without(values, pc.is_in(values, pa.array(self._source.options.nulls, values.type)))
        if self._type.is_temporal:
            _check_years(values.cast(arrow_type(TIMESTAMP)))
        return values

    def _texts(self, values: pa.Array) -> pa.DictionaryArray:
        # As text, a time or a long decimal can keep the digits that our types have no room for.
        keeps_digits = self.header.wanted == TEXT and self._type not in (TEXT, FLOAT)
        texts = column_text(values if keeps_digits else self._own_values(values)).cast(pa.string())
        if self.header.wanted != TEXT:
            texts = without(texts, pc.equal(texts, "").fill_null(False))
        return texts.dictionary_encode()


def _value_type(type: pa.DataType) -> pa.DataType:
    if kinds.is_dictionary(type):
        return type.value_type
    return type.storage_type if isinstance(type, pa.BaseExtensionType) and type != pa.uuid() else type


def _check_years(moments: pa.Array) -> None:
    if pc.or_(pc.less(moments, datetime.min), pc.greater(moments, datetime.max)).true_count:
        raise OverflowError
