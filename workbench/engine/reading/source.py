"""What every format's reader is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.reading.options import ReadLimits, ReadOptions
from workbench.engine.types import Field
from workbench.engine.values import Value


class File(NamedTuple):
    path: Path
    name: str
    """The user's name for it."""


class Fingerprint(NamedTuple):
    name: str
    digest: str


@dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions
    timezone: str
    limits: ReadLimits
    budget: Budget
    progress: Callable[[float], None]
    existing: Sequence[Field]
    """The fields of the table that is appended to."""
    scratch: Path

    def advance(self, fraction: float) -> None:
        self.budget.check()
        self.progress(fraction)


@dataclass(frozen=True)
class Reading:
    """A file that was read and checked to its end."""

    fields: tuple[Field, ...]
    rows: int
    tables: Callable[[], Iterator[pa.Table]]
    """Gives all the rows, each time that it is called."""
    notes: list[str]
    """What was trimmed, skipped, filled and assumed."""
    converted_times: bool
    """Whether a time with an offset was converted to the project's time zone."""
    detected: dict[str, str] = field(default_factory=dict)
    """The options that the file was read with, by their keys in `ReadOptions`."""
    untyped: frozenset[str] = frozenset()
    """The columns that are text only because they have no values."""
    sheets: Sequence[str] = ()
    prints: Sequence[Fingerprint] = ()
    """One for each file that gave rows, once it is unpacked."""

    def head(self, count: int) -> list[tuple[Value | None, ...]]:
        rows: list[tuple[Value | None, ...]] = []
        for table in self.tables():
            rows += zip(*(column.to_pylist() for column in table[: count - len(rows)].columns), strict=True)
            if len(rows) >= count:
                break
        return rows
