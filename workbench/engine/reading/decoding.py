"""A file's bytes, unpacked if they are gzipped, as text."""

import codecs
import gzip
import zlib
from collections.abc import Generator, Iterable, Iterator

import chardet

from workbench.engine.errors import UserError
from workbench.engine.reading.records import count_lines
from workbench.engine.reading.source import Source

CHUNK_BYTES = 2**23
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
_MEND = "If it is a text file, name its encoding (--encoding), such as utf-8, utf-16, gb18030 or cp1252."


def read_chunks(source: Source) -> Generator[bytes]:
    size, unpacked = source.path.stat().st_size, 0
    with source.path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            while chunk := stream.read(CHUNK_BYTES):
                source.limits.check_unpacked(unpacked := unpacked + len(chunk))
                yield chunk
                source.advance(file.tell() / size)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise UserError("The gzip file is cut off or damaged. Get a whole copy and load that.") from None


def detect_encoding(start: bytes) -> str:
    found = chardet.detect(start, max_bytes=CHUNK_BYTES, include_encodings=ENCODINGS, compat_names=False)
    if not (encoding := found["encoding"]):
        raise UserError(f"The file does not look like text. {_MEND}")
    # Only the start was seen, and what follows plain ASCII is most often UTF-8.
    return "utf-8" if encoding == "ascii" else encoding


def decode(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            if "\0" in text:
                line += count_lines(text[: text.index("\0")])
                raise UserError(f"Line {line:,} holds a NUL character, so it is not {encoding} text. {_MEND}")
            line += count_lines(text)
            yield text
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += count_lines(error.object[: error.start].decode(encoding, "replace"))
        raise UserError(f"Line {line:,} is not valid {encoding} text, or is cut off. {_MEND}") from None
