"""A script with its resources put in, and the way back from a place in it to where that was written."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.sql.statements import Fault
from scheduling.code import CODE_LENGTH
from workbench.engine.language.tokens import Span, tokenize
from workbench.engine.words import cache_by_language

MAX_RESOURCES = 100
MAX_INCLUSIONS = 1_000
MAX_DEPTH = 10
HOW_TO_INCLUDE = _("Write INCLUDE, the code of one of the project's resources, and a semicolon.")


@dataclass(frozen=True)
class Include:
    code: str
    span: Span


@dataclass(frozen=True)
class Piece:
    start: int
    """In the whole."""
    offset: int
    """In its source."""
    source: str
    resource: str = ""
    included_at: Span = (0, 0)
    """If it is a resource's, the statement of the script itself that brought it in."""


@dataclass(frozen=True)
class Assembly:
    text: str
    pieces: tuple[Piece, ...]
    resources: tuple[str, ...]
    """All that it names, whether or not they exist."""
    faults: tuple[Fault, ...]

    def place_of(self, span: Span) -> tuple[str, Span]:
        """Its line in words, and its place in the script as that was written."""
        piece = self.pieces[bisect_right(self.pieces, span[0], key=lambda each: each.start) - 1]
        first = span[0] - piece.start + piece.offset
        line = piece.source.count("\n", 0, first) + 1
        if not piece.resource:
            return gettext("Line {line}").format(line=line), (first, first + span[1] - span[0])
        outer = self.pieces[0].source.count("\n", 0, piece.included_at[0]) + 1
        return gettext("Line {outer}, in the resource {resource}, line {line}").format(
            outer=outer, resource=piece.resource, line=line
        ), piece.included_at


@lru_cache(maxsize=256)
def includes_in(sql: str) -> tuple[Include, ...]:
    tokens = (token for token in tokenize(sql) if token.kind != "comment") if "include" in sql.lower() else ()
    statements = (list(group) for _, group in groupby(tokens, lambda token: token.text == ";"))
    return tuple(
        Include(each[1].text.lower(), (each[0].start, each[1].end))
        for each in statements
        if len(each) == 2 and each[0].key == "INCLUDE" and each[1].kind == "word"
    )


def without_includes(sql: str) -> str:
    """All else stays at its offset."""
    for each in includes_in(sql):
        start, end = each.span
        sql = sql[:start] + "SELECT 1".ljust(end - start) + sql[end:]
    return sql


@cache_by_language(maxsize=64)
def assemble(sql: str, resources: tuple[tuple[str, str], ...]) -> Assembly:
    builder = _Builder(dict(resources))
    text = "".join(builder.texts(sql, (), (0, 0)))
    return Assembly(text, tuple(builder.pieces), tuple(builder.named), tuple(builder.faults))


class _Builder:
    def __init__(self, resources: dict[str, str]) -> None:
        self.resources, self.length, self.inclusions = resources, 0, 0
        self.pieces, self.faults, self.named = list[Piece](), list[Fault](), dict[str, None]()

    def texts(self, sql: str, chain: tuple[str, ...], included_at: Span) -> Iterator[str]:
        def piece(start: int, end: int, ending: str = "") -> str:
            self.pieces.append(Piece(self.length, start, sql, chain[-1] if chain else "", included_at))
            self.length += end - start + len(ending)
            return sql[start:end] + ending

        done = 0
        for each in includes_in(sql):
            self.named[each.code] = None
            yield piece(done, done := each.span[0])
            if message := self._objection(each.code, chain):
                self.faults.append(Fault(message, (self.length, self.length + each.span[1] - done)))
            elif self.inclusions <= MAX_INCLUSIONS and self.length <= 10 * CODE_LENGTH:
                outermost = included_at if chain else each.span
                yield from self.texts(self.resources[each.code], (*chain, each.code), outermost)
                done = each.span[1]
        # A resource may end in a comment, which would take the semicolon after INCLUDE.
        yield piece(done, len(sql), "\n" if chain else "")

    def _objection(self, code: str, chain: tuple[str, ...]) -> str:
        self.inclusions += 1
        if code not in self.resources:
            return gettext("There is no published resource “{code}”.").format(code=code[:80])
        if code in chain:
            return gettext("A resource cannot include itself: {names}.").format(
                names=" → ".join([*chain, code])
            )
        if len(chain) == MAX_DEPTH:
            return gettext("Resources include each other at most {max_depth} deep.").format(
                max_depth=MAX_DEPTH
            )
        is_first_too_many = self.inclusions == MAX_INCLUSIONS + 1
        return (
            gettext("A script includes resources at most {max_inclusions:,} times.").format(
                max_inclusions=MAX_INCLUSIONS
            )
            * is_first_too_many
        )
