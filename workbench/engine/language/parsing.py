"""A user's text as a syntax tree whose nodes know their place in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.duckdb import DuckDBParser
from sqlglot.tokens import Token, TokenType

from workbench.engine.language.binding import syntax_fault
from workbench.engine.language.refusals import Span, refusal
from workbench.engine.macros import MACRO

MAX_LENGTH = 100_000
# A macro outside quotes is parsed as a string that begins with this, which no user's text holds.
BARE = "\0"

_DIALECT = DuckDB()
_QUERY_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.FROM, TokenType.VALUES, TokenType.L_PAREN}
_PIECES = re.compile(
    r"""(?<!\w)[eE]'(?:[^'\\]|\\.|'')*+'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$(\w*)\$.*?\$\1\$"""
    rf"""|(?P<macro>{MACRO.pattern})|(?P<unclosed>['"]|/\*)""",
    re.S,
)


class _Parser(DuckDBParser):
    """SQLGlot respells the functions that it knows, at times with another meaning, so it is told of few."""

    FUNCTIONS = {
        name: DuckDBParser.FUNCTIONS[name]
        for name in ("COLUMNS", "FIRST_VALUE", "LAG", "LAST_VALUE", "LEAD", "NTH_VALUE")
    }
    FUNCTION_PARSERS = {
        name: DuckDBParser.FUNCTION_PARSERS[name]
        for name in ("CAST", "EXTRACT", "POSITION", "SUBSTRING", "TRIM", "TRY_CAST")
    }
    NO_PAREN_FUNCTIONS = {}

    def _parse_unary(self) -> exp.Expr | None:
        first = self._curr
        node = super()._parse_unary()
        if node:
            node.meta["span"] = (first.start, self._prev.end + 1)
        return node


def parse_formula(text: str) -> exp.Expr:
    masked, tokens = _read(text, "formula")
    if select := next((token for token in tokens if token.token_type is TokenType.SELECT), None):
        raise refusal(
            "A formula works on one row, and cannot hold a query. Use the SQL operator.", _at(select)
        )
    _check_syntax(text, masked, tokens, "SELECT ")
    with _syntax_errors(text, tokens):
        [tree] = _Parser(dialect=_DIALECT).parse_into(exp.Condition, tokens, text)
    if not tree:
        raise _unexpected(text, tokens, 0)
    return tree


def parse_query(text: str) -> exp.Expr:
    masked, tokens = _read(text, "query")
    if tokens[0].token_type not in _QUERY_STARTS | {TokenType.PIVOT, TokenType.UNPIVOT}:
        raise refusal("Only a SELECT can be used here.", _at(tokens[0]))
    _check_syntax(text, masked, tokens)
    with _syntax_errors(text, tokens):
        [tree] = _Parser(dialect=_DIALECT).parse(tokens, text)
    if not isinstance(tree, exp.Query | exp.Values | exp.Pivot):
        raise refusal("Only a SELECT can be used here.", _at(tokens[0]))
    return tree


def _read(text: str, noun: str) -> tuple[str, list[Token]]:
    if len(text) > MAX_LENGTH:
        raise refusal(f"A {noun} has at most {MAX_LENGTH:,} characters; this one has {len(text):,}.")
    if broken := re.search("[\0\ud800-\udfff]", text):
        raise refusal("This character cannot be used. Delete it.", broken.span())
    masked = _PIECES.sub(_mask, text)
    try:
        tokens = _DIALECT.tokenize(masked)
    except TokenError:
        raise refusal(f"The {noun} cannot be read. Check its quotes and comments.", (0, len(text))) from None
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise refusal(f"The {noun} is empty.")
    for token in tokens:
        if token.token_type is TokenType.SEMICOLON:
            raise refusal(f"Write only one {noun}: nothing may follow a semicolon.", _at(token))
        token.comments = []
        if token.token_type is TokenType.STRING and MACRO.fullmatch(spelled := text[slice(*_at(token))]):
            token.text = BARE + spelled
    return masked, tokens


def _mask(piece: re.Match[str]) -> str:
    """A string of the same length stands for a macro outside quotes, so that offsets stay true."""
    if piece["unclosed"]:
        what = "comment" if piece[0] == "/*" else "quote"
        raise refusal(f"This {what} is never closed.", (piece.start(), len(piece.string)))
    return "'" + "_" * (len(piece[0]) - 2) + "'" if piece["macro"] else piece[0]


def _check_syntax(text: str, masked: str, tokens: list[Token], prefix: str = "") -> None:
    if (offset := syntax_fault(prefix + masked)) is not None:
        raise _unexpected(text, tokens, offset - len(prefix))


@contextmanager
def _syntax_errors(text: str, tokens: list[Token]) -> Iterator[None]:
    try:
        yield
    except ParseError as error:
        place = (error.errors[0]["line"], error.errors[0]["col"]) if error.errors else None
        start = next((token.start for token in tokens if (token.line, token.col) == place), 0)
        raise _unexpected(text, tokens, start) from None


def _unexpected(text: str, tokens: list[Token], offset: int) -> Exception:
    token = next((token for token in tokens if token.end >= offset), None)
    spelled = text[slice(*_at(token or tokens[-1]))][:40]
    if token is None:
        return refusal(f"Something is missing after “{spelled}”.", _at(tokens[-1]))
    return refusal(
        f"“{spelled}” is not expected here. Look for a missing comma, bracket or operator, "
        "or for a field's name that needs double quotes.",
        _at(token),
    )


def _at(token: Token) -> Span:
    return token.start, token.end + 1
