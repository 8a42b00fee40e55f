"""Moves wall-clock times between zones. Of a time that the clock repeats, the first is meant."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from etl.connections.models import Connection
from etl.connections.tables import Column

# Outside these Arrow's zones have no summer time, or other offsets than Python's.
FIRST, LAST = datetime(1970, 1, 2), datetime(2037, 1, 1)


def zone_of(column: Column, connection: Connection) -> ZoneInfo:
    """That in which a session reads and writes the column's times."""
    return ZoneInfo("UTC" if column.trait == "instant" else connection.zone)


def moved(time: datetime, source: tzinfo, target: tzinfo) -> datetime:
    return time.replace(tzinfo=source).astimezone(target).replace(tzinfo=None, fold=0)


def move_one(time: datetime, source: ZoneInfo, target: ZoneInfo) -> datetime:
    """Raises `ValueError` for a time that the clock skips, or that leaves the years 1 to 9999."""
    if source.key == target.key:
        return time
    try:
        if moved(moved(time, source, UTC), UTC, source) == time:
            return moved(time, source, target)
    except OverflowError:
        raise ValueError(f"{time} is beyond the calendar in {target}") from None
    raise ValueError(f"The clocks of {source} skip {time}")


def move(times: pa.Array, source: ZoneInfo, target: ZoneInfo) -> pa.Array:
    """Raises `ValueError` as `move_one` does."""
    if source.key == target.key or times.null_count == len(times):
        return times
    least, greatest = (each.as_py() for each in pc.min_max(times).values())
    if least >= FIRST and greatest < LAST:
        try:
            instants = (
                times if source.key == "UTC" else pc.assume_timezone(times, source.key, ambiguous="earliest")
            )
            return pc.local_timestamp(instants.cast(pa.timestamp("us", target.key)))
        except pa.ArrowInvalid:
            pass
    coded = times.dictionary_encode()
    distinct = [move_one(time, source, target) for time in coded.dictionary.to_pylist()]
    return pa.array(distinct, times.type).take(coded.indices)
