"""A file's bytes as text."""

import codecs
import io
import re
from collections.abc import Generator
from contextlib import suppress

import chardet

from workbench.engine.errors import UserError
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.source import Source

CHUNK_LENGTH = 2**23
USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
# Looked for so that they are not taken for a usual one. A few letters can mislead, so the user confirms them.
RARE = ("cp1251", "koi8-r", "cp1253", "cp1256", "big5hkscs", "cp932", "cp949")
# Rows of plain ASCII read the same in all of them, and would crowd out the lines that tell.
_PLAIN_LINES = re.compile(rb"\n(?>(?:[\t\r -~]*+\n)+)")
_MEND = "If it is a text file, name its encoding (--encoding), such as utf-8, utf-16, gb18030 or cp1252."

# Text holds no NUL, so one marks the line of the bytes that do not fit.
codecs.register_error("mark_with_nul", lambda error: ("\0", error.end))


def detect_encoding(source: Source) -> str:
    with source.path.open("rb") as file:
        sample = _PLAIN_LINES.sub(b"\n", file.read(CHUNK_LENGTH))
    found = chardet.detect(sample, include_encodings=USUAL + RARE, compat_names=False)
    if not (encoding := found["encoding"]):
        raise UserError(f"The file does not look like text. {_MEND}")
    if encoding in RARE:
        raise Ambiguous(
            f"The file is not UTF-8, and may be {encoding}. Name its encoding (--encoding).",
            "encoding",
            [(name, f"Read it as {name}") for name in (encoding, "cp1252", "gb18030")],
        )
    # Only the start was seen, and what follows plain ASCII is most often UTF-8.
    return "utf-8" if encoding == "ascii" else encoding


def read_texts(source: Source, encoding: str) -> Generator[str]:
    size = source.path.stat().st_size
    with (
        source.path.open("rb") as file,
        io.TextIOWrapper(file, encoding, "mark_with_nul", newline="") as reader,
    ):
        try:
            while text := reader.read(CHUNK_LENGTH):
                if "\0" in text:
                    raise UnicodeError
                yield text
                source.advance(file.tell() / size)
        except UnicodeError:
            raise UserError(
                f"Line {_bad_line(source, encoding):,} is not valid {encoding} text, holds a NUL character, "
                f"or is cut off. {_MEND}"
            ) from None


def _bad_line(source: Source, encoding: str) -> int:
    """Counted only now, so that a sound file does not pay for it."""
    line = 1
    with source.path.open(encoding=encoding, errors="mark_with_nul") as reader, suppress(UnicodeError):
        while text := reader.read(CHUNK_LENGTH):
            before, found, _ = text.partition("\0")
            line += before.count("\n")
            if found:
                break
    return line
