"""Count, sum and max over four windows, written by hand. c0 is the entity, c1 the day and c2 the amount."""

from datetime import date, timedelta
from pathlib import Path

import duckdb

WINDOWS = (1, 7, 15, 30)
FUNCTIONS = ("count", "sum", "max")


def in_duckdb(files: list[str], day: date, result: Path, memory: str | None = None) -> None:
    # CASE is faster than FILTER here.
    metrics = ", ".join(
        f"{function}(CASE WHEN c1 >= DATE '{_first(day, days)}' THEN c2 END)::BIGINT AS {function}_{days}"
        if days < max(WINDOWS)
        else f"{function}(c2)::BIGINT AS {function}_{days}"
        for days in WINDOWS
        for function in FUNCTIONS
    )
    query = f"""
        SELECT c0, {metrics} FROM read_parquet($files)
        WHERE c1 BETWEEN DATE '{_first(day, max(WINDOWS))}' AND DATE '{day}'
        GROUP BY c0 ORDER BY c0
    """
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        if memory:
            connection.execute("SET memory_limit = ?", [memory])
            connection.execute("SET temp_directory = ?", [str(result.parent)])
        connection.execute(f"COPY ({query}) TO $path (FORMAT parquet)", {"files": files, "path": str(result)})


def in_polars(files: list[str], day: date, result: Path) -> None:
    """Masking the amounts first is faster than filtering in each aggregate."""
    import polars as pl  # The `bench` extra.

    amount, on = pl.col("c2"), pl.col("c1")
    masked = {f"in_{days}": pl.when(on >= _first(day, days)).then(amount) for days in WINDOWS[:-1]}
    amounts = dict(zip(WINDOWS, [*map(pl.col, masked), amount], strict=True))
    (
        pl.scan_parquet(files)
        .filter(on.is_between(_first(day, max(WINDOWS)), day))
        .with_columns(**masked)
        .group_by("c0")
        .agg(getattr(amounts[days], name)().alias(f"{name}_{days}") for days in WINDOWS for name in FUNCTIONS)
        # Its sum of no values is 0.
        .with_columns(
            pl.when(pl.col(f"count_{days}") > 0).then(pl.col(f"sum_{days}")) for days in WINDOWS[:-1]
        )
        .sort("c0")
        .sink_parquet(result, compression="snappy", engine="in-memory")
    )


def _first(day: date, days: int) -> date:
    return day - timedelta(days - 1)
