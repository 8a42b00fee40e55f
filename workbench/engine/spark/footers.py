"""What a Parquet file holds, from its footer alone."""

from pathlib import Path

import pyarrow.parquet as pq

from workbench.engine.plan import Bounds, DataFile
from workbench.engine.store import bound_text


def described(path: Path) -> DataFile:
    footer = pq.read_metadata(path)
    groups = list(map(footer.row_group, range(footer.num_row_groups)))
    bounds = {name: found for at, name in enumerate(footer.schema.names) if (found := _bounds(groups, at))}
    return DataFile(str(path), footer.num_rows, path.stat().st_size, bounds)


def _bounds(groups: list[pq.RowGroupMetaData], at: int) -> Bounds | None:
    """Parquet keeps no statistics for a column with very long values."""
    known = [group.column(at).statistics for group in groups]
    if not all(each is not None and each.has_null_count for each in known):
        return None
    filled = [each for each, group in zip(known, groups, strict=True) if each.null_count < group.num_rows]
    nulls = sum(each.null_count for each in known)
    if not filled or not all(each.has_min_max for each in filled):
        return Bounds(None, None, nulls)
    return Bounds(
        bound_text(min(each.min for each in filled)), bound_text(max(each.max for each in filled)), nulls
    )
