"""Reads a file of any known format."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from workbench.engine.budget import Budget
from workbench.engine.disk import disk_errors, scratch_folder
from workbench.engine.errors import UserError
from workbench.engine.reading.delimited import read_delimited
from workbench.engine.reading.options import ReadLimits, ReadOptions
from workbench.engine.reading.parquet import read_parquet
from workbench.engine.reading.source import Reading, Source
from workbench.engine.types import Field

__all__ = ["Reading", "read_file"]


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()
    read: Callable[[Source], Reading] | None = None
    """None for a format that is known only so that it is refused by name."""


DELIMITED = Format("CSV", (".csv", ".tsv", ".txt"), read=read_delimited)
FORMATS = (
    Format("Parquet", (".parquet", ".pq"), (b"PAR1\x15",), read_parquet),
    Format("Excel", (".xlsx", ".xlsm", ".xlsb", ".xls"), (b"\xd0\xcf\x11\xe0",)),
    Format("JSON", (".json", ".jsonl", ".ndjson"), (b'{"', b'[{"')),
    Format("Zip", (".zip", ".ods"), (b"PK\x03\x04",)),
    Format("PDF", (".pdf",), (b"%PDF-",)),
    DELIMITED,
)


@contextmanager
def read_file(
    path: Path,
    filename: str,
    options: ReadOptions,
    timezone: str,
    limits: ReadLimits = ReadLimits(),  # noqa: B008
    budget: Budget | None = None,
    progress: Callable[[float], None] | None = None,
    existing: Sequence[Field] = (),
) -> Iterator[Reading]:
    """Checks the whole file on entry. `filename` is the user's name for it.

    Columns that `existing` names are read as those fields' types, or as wider numbers.
    """
    budget, progress = budget or Budget(), progress or (lambda fraction: None)
    with ExitStack() as stack:
        with disk_errors(f"“{filename}” could not be read"):
            limits.check_file(path.stat().st_size)
            format = _format(path, filename)
            if not format.read:
                raise UserError(f"{format.name} files cannot be loaded. Save “{filename}” as CSV or Parquet.")
            scratch = stack.enter_context(scratch_folder(budget))
            reading = format.read(
                Source(path, options, timezone, limits, budget, progress, existing, scratch)
            )
        progress(1.0)
        yield reading


def _format(path: Path, filename: str) -> Format:
    with path.open("rb") as file:
        start = file.read(8)
    name = filename.lower().removesuffix(".gz")
    signed = next((format for format in FORMATS if start.startswith(format.signatures)), None)
    named = next((format for format in FORMATS if name.endswith(format.suffixes)), DELIMITED)
    # A workbook is signed as the zip file that it is, so a name that cannot be read comes first.
    return signed if signed and named.read else named
