"""The grammar of delimited text: RFC 4180, with the liberties that cannot be misread."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.engine.errors import UserError

_PLAIN_LINE = re.compile(r'([^"\r\n]*+)(?:\r\n?|\n|\Z)')
_LINE_END = re.compile(r"\r\n?|\n|\Z")


class Record(NamedTuple):
    """A row of the file, from its first line to the position `end`, where `next_line` starts."""

    line: int
    cells: list[str]
    end: int
    next_line: int

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]

    @property
    def reach(self) -> int:
        """How many cells there are up to the last that holds something."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1].strip()), 0)


class BadQuote(UserError):
    pass


def count_lines(text: str) -> int:
    """How many line ends there are."""
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def last_line_start(text: str, stop: int) -> int:
    """The last position up to `stop` at which a line starts."""
    feed = text.rfind("\n", 0, stop)
    at = max(feed, text.rfind("\r", feed + 1, stop))
    return last_line_start(text, at) if at >= 0 and text.startswith("\r\n", at) else at + 1


class Grammar:
    """Without a separator, each row is one cell."""

    def __init__(self, separator: str | None) -> None:
        self.separator = separator
        stop = rf"\r\n\x{ord(separator):02x}" if separator else r"\r\n"
        pad = "" if separator == " " else " *+"
        self._cell = re.compile(
            rf'{pad}"(?P<quoted>[^"]*+(?:""[^"]*+)*)"(?:(?=[{stop}])|[ \t]*?(?![^{stop}]))'
            # Quotes that do not enclose the cell, as in `"Big" sale` and `5" nail`, belong to its text.
            rf'|{pad}"[^"{stop}]*+"[^"{stop}][^{stop}]*+(?<!")|(?!{pad}")[^{stop}]*+'
        )
        self._open = re.compile(rf'{pad}"[^"]*+(?:""[^"]*+)*\Z')
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {stop}][^{stop}]*)?)'
        self.regular = rf"^(?:{cell}[{stop}])*$"
        """RE2: whole rows whose quotes every CSV parser reads as `records` does."""

    def records(self, text: str, line: int, final: bool) -> Iterator[Record]:
        """Unless the text is `final`, its last row may go on, and is left out."""
        at = 0
        while at < len(text):
            if plain := _PLAIN_LINE.match(text, at):
                cells = plain[1].split(self.separator) if self.separator else [plain[1]]
                record = Record(line, cells, plain.end(), line + 1)
            else:
                record = self._quoted_record(text, at, line, final)
            if record.end == len(text) and not final:
                return
            yield record
            at, line = record.end, record.next_line

    def _quoted_record(self, text: str, start: int, line: int, final: bool) -> Record:
        cells, at = [], start
        while cell := self._cell.match(text, at):
            cells.append(cell[0] if cell["quoted"] is None else cell["quoted"].replace('""', '"'))
            if ending := _LINE_END.match(text, cell.end()):
                return Record(line, cells, ending.end(), line + count_lines(text[start : cell.end()]) + 1)
            at = cell.end() + 1
        if not final and self._open.match(text, at):
            return Record(line, cells, len(text), line)
        raise BadQuote(
            f"Line {line + count_lines(text[start:at]):,} has a quote that is not closed at the end of its "
            f"cell: {text[at : at + 40].splitlines()[0]}. Close it, and double each quote inside the cell."
        )
