"""Reads the dates that texts or integers spell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.dateformats import CENTURY_PIVOT, CLOCK_LIMITS, DateFormat


def parse_days(array: pa.Array, format: DateFormat) -> pa.Array:
    # A batch holds few distinct dates, so each spelling is read only once.
    spellings = array.dictionary_encode()
    return _parse(spellings.dictionary.cast(pa.large_string()), format).take(spellings.indices)


def _parse(texts: pa.Array, format: DateFormat) -> pa.Array:
    found = pc.extract_regex(texts, format.regex)
    number = {
        unit: pc.struct_field(found, unit).cast(pa.int64()).fill_null(0).to_numpy() for unit in format.units
    }
    year, month = number["year"], number["month"]
    if format.short_year:
        year = year + np.where(year >= CENTURY_PIVOT, 1900, 2000)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (number["day"] - 1).astype("timedelta64[D]")
    real = (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    for unit in CLOCK_LIMITS.keys() & number.keys():
        real &= number[unit] < CLOCK_LIMITS[unit]
    return pa.array(days, pa.date32(), mask=~real)
