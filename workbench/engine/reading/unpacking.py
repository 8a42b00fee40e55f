"""Takes the files out of gzip and zip archives, within one limit for them all."""

import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from uuid import uuid4

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.reading.options import ReadLimits
from workbench.engine.reading.report import listed, quoted
from workbench.engine.reading.source import File

MAX_MEMBERS = 1000
_CHUNK = 2**20
# Deflate packs no better than this.
_GREATEST_RATIO = 1032
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE = re.compile(
    r"(?!read_?me|licen[cs]e)([^.]+|.+\.(csv|tsv|tab|txt|dat|jsonl?|ndjson|xls[xmb]?|ods|parquet|pq|gz|zip))",
    re.IGNORECASE,
)


@contextmanager
def archive_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, lzma.LZMAError, UnicodeDecodeError):
        raise UserError(f"{name} is cut off or damaged. Get a whole copy and load that.") from None
    except NotImplementedError:
        raise UserError(f"{name} is packed in an unusual way. Unpack it, and load that.") from None


class Unpacker:
    def __init__(self, scratch: Path, limits: ReadLimits, budget: Budget) -> None:
        self._scratch, self._limits, self._budget = scratch, limits, budget
        self._unpacked = 0
        self.notes: list[str] = []

    def files(self, file: File, within: tuple[str, ...] = ()) -> list[File]:
        """`within` are the kinds of archive that it came out of."""
        with file.path.open("rb") as raw:
            start = raw.read(4)
        kind = "gzip" if start.startswith(b"\x1f\x8b") else "zip" if start in (b"PK\3\4", b"PK\5\6") else ""
        with archive_errors(quoted(file.name)):
            if not kind or (kind == "zip" and self._is_workbook(file)):
                return [file]
            if kind in within:
                raise UserError(f"{quoted(file.name)} is an archive inside an archive. Unpack it first.")
            members = [self._gunzip(file)] if kind == "gzip" else self._unzip(file)
        return [each for member in members for each in self.files(member, (*within, kind))]

    def _is_workbook(self, file: File) -> bool:
        with zipfile.ZipFile(file.path) as archive:
            # Python reads no more of a member than the size that it declares.
            self._limits.check_unpacked(self._unpacked + sum(each.file_size for each in archive.filelist))
            return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())

    def _gunzip(self, file: File) -> File:
        if self._unpacked + file.path.stat().st_size * _GREATEST_RATIO > self._limits.unpacked_bytes:
            # Gzip declares no size that can be trusted. Measured first, a bomb never reaches the disk.
            with gzip.open(file.path) as stream:
                while stream.read(_CHUNK):
                    self._budget.check()
                    self._limits.check_unpacked(self._unpacked + stream.tell())
        with gzip.open(file.path) as stream:
            return self._store(stream, re.sub(r"(?i)\.gz$", "", file.name))

    def _unzip(self, file: File) -> list[File]:
        with zipfile.ZipFile(file.path) as archive:
            shown = sorted((each for each in archive.filelist if _is_shown(each)), key=lambda i: i.filename)
            tables = [each for each in shown if _TABLE.fullmatch(PurePosixPath(each.filename).name)]
            if not (tables := tables or shown[:1]):
                raise UserError(f"{quoted(file.name)} holds no file.")
            if len(tables) > MAX_MEMBERS:
                raise UserError(
                    f"{quoted(file.name)} has {len(tables):,} files; the limit is {MAX_MEMBERS:,}."
                )
            if any(each.flag_bits & 1 for each in tables):
                raise UserError(f"{quoted(file.name)} has a password. Unpack it, and load that.")
            if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in tables):
                # Python unpacks the other methods without a bound on memory.
                raise NotImplementedError
            if others := sorted({each.filename for each in shown} - {each.filename for each in tables}):
                self.notes.append(f"Left out {listed(others)} of {quoted(file.name)}.")
            members = []
            for each in tables:
                with archive.open(each) as stream:
                    members.append(self._store(stream, each.filename))
            return members

    def _store(self, stream: IO[bytes] | gzip.GzipFile, name: str) -> File:
        with (path := self._scratch / uuid4().hex).open("wb") as out:
            while chunk := stream.read(_CHUNK):
                self._budget.check()
                self._unpacked += out.write(chunk)
                self._limits.check_unpacked(self._unpacked)
        return File(path, name)


def _is_shown(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return not (member.is_dir() or "__MACOSX" in path.parts or path.name.startswith((".", "~$")))
