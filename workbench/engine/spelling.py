"""Whole columns as text, spelled so that they read back the same."""

import pyarrow as pa
import pyarrow.compute as pc

# Arrow gives a decimal an exponent when it has more zeros than this after the point.
_PLAIN_SCALE = 6


def column_text(column: pa.Array) -> pa.Array:
    """ISO 8601 for dates and times, and no grouping or exponent for integers and decimals."""
    text = column.cast(pa.large_string())
    if pa.types.is_timestamp(column.type):
        text = pc.replace_substring(text, " ", "T")
        # With a zone the text ends in its offset, and in whole seconds it has no fraction to shorten.
        if column.type.tz or column.type.unit == "s":
            return text
        return pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")
    if pa.types.is_decimal(column.type) and column.type.scale > _PLAIN_SCALE:
        tiny = pc.match_substring(text, "E").fill_null(False)
        plain = [f"{value:f}" for value in column.filter(tiny).to_pylist()]
        return pc.replace_with_mask(text, tiny, pa.array(plain, text.type))
    return text
