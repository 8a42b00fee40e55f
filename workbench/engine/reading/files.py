"""Reads files of any known format as one table."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from workbench.engine.budget import Budget
from workbench.engine.disk import disk_errors, scratch_folder
from workbench.engine.errors import UserError
from workbench.engine.reading.delimited import read_delimited
from workbench.engine.reading.json_lines import read_json_lines
from workbench.engine.reading.options import ReadLimits, ReadOptions
from workbench.engine.reading.parquet import read_parquet
from workbench.engine.reading.several import read_several
from workbench.engine.reading.sheets import read_sheet
from workbench.engine.reading.source import File, Fingerprint, Reading, Source
from workbench.engine.reading.unpacking import Unpacker
from workbench.engine.types import Field

__all__ = ["File", "Reading", "digest_of", "read_file"]


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()
    read: Callable[[Source], Reading] | None = None
    """None for a format that is known only so that it is refused by name."""


DELIMITED = Format("CSV", (), read=read_delimited)
FORMATS = (
    Format("Parquet", (".parquet", ".pq"), (b"PAR1\x15",), read_parquet),
    # Many programs give the name .xls to tab-separated text, so that name alone says nothing.
    Format("Excel", (".xlsx", ".xlsm", ".xlsb", ".ods"), (b"\xd0\xcf\x11\xe0", b"PK\x03\x04"), read_sheet),
    Format("JSON", (".json", ".jsonl", ".ndjson"), (b'{"', b'[{"'), read_json_lines),
    Format("PDF", (".pdf",), (b"%PDF-",)),
    Format("HTML and XML", (".html", ".htm", ".xml"), (b"<?xml", b"<html", b"<!DOCTYPE", b"<table")),
    Format("7z, RAR and tar", (".7z", ".rar", ".tar", ".tgz"), (b"7z\xbc\xaf", b"Rar!\x1a")),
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
    more: Sequence[File] = (),
) -> Iterator[Reading]:
    """Checks the whole file on entry. `filename` is the user's name for it, and `more` follow its rows.

    Columns that `existing` names are read as those fields' types, or as wider numbers.
    """
    budget, progress = budget or Budget(), progress or (lambda fraction: None)
    given = [File(path, filename), *more]
    with ExitStack() as stack:
        with disk_errors(f"“{filename}” could not be read"):
            limits.check_file(sum(file.path.stat().st_size for file in given))
            scratch = stack.enter_context(scratch_folder(budget))
            unpacker = Unpacker(scratch, limits, budget)
            files = [each for file in given for each in unpacker.files(file)]

            def read(at: int, fields: Sequence[Field]) -> Reading:
                def advance(share: float) -> None:
                    progress((at + share) / len(files))

                own = Path(mkdtemp(dir=scratch))
                source = Source(files[at].path, options, timezone, limits, budget, advance, fields, own)
                return _reader(files[at])(source)

            with ThreadPoolExecutor(1) as pool:
                digests = pool.map(digest_of, (file.path for file in files))
                reading = read_several([file.name for file in files], read, existing)
                prints = [Fingerprint(file.name, digest) for file, digest in zip(files, digests, strict=True)]
        progress(1.0)
        yield replace(reading, notes=unpacker.notes + reading.notes, prints=prints)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _reader(file: File) -> Callable[[Source], Reading]:
    with file.path.open("rb") as raw:
        start = raw.read(16)
    signed = next((format for format in FORMATS if start.startswith(format.signatures)), None)
    named = next((format for format in FORMATS if file.name.lower().endswith(format.suffixes)), DELIMITED)
    format = signed or named
    if not format.read:
        raise UserError(f"{format.name} files cannot be loaded. Save “{file.name}” as CSV, xlsx or Parquet.")
    return format.read
