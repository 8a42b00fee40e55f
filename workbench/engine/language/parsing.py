"""A user's text as a syntax tree whose nodes know their place in it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.duckdb import DuckDBParser
from sqlglot.tokenizer_core import Token, TokenType

from workbench.engine.language.binding import Unbound, syntax_fault
from workbench.engine.language.explaining import plain
from workbench.engine.language.refusals import TOO_DEEP, Span, refusal
from workbench.engine.macros import MACRO
from workbench.engine.words import gettext, gettext_noop

MAX_LENGTH = 100_000
# A macro outside quotes is parsed as a string that begins with this, which no user's text holds.
BARE = "\0"

_QUERY_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.FROM, TokenType.VALUES, TokenType.L_PAREN}
_NAVIGATION = ("FIRST_VALUE", "LAG", "LAST_VALUE", "LEAD", "NTH_VALUE")
# DuckDB takes these for letters, so that “SELECT a ，b” would be one field under another name.
_WIDE_SIGNS = {"，": ",", "；": ";"}
_PIECES = re.compile(
    r"""(?<!\w)[eE]'(?>(?:[^'\\]|\\.|'')*)'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$(\w*)\$.*?\$\1\$"""
    rf"""|(?P<macro>{MACRO.pattern})|(?P<unclosed>['"]|/\*)|(?P<wide>[，；])""",
    re.S,
)


class _Verbatim(DuckDB):
    class Tokenizer(DuckDB.Tokenizer):
        # A formula may begin with a field called “call” or “release”.
        COMMANDS = set()

    def to_json_path(self, path: exp.Expr | None) -> exp.Expr | None:
        """A JSON path stays a string, in which macros work as in any other."""
        return path


_DIALECT = _Verbatim()


def _spanned(parse: Callable[..., Any]) -> Callable[..., Any]:
    def parse_with_span(self: DuckDBParser, *arguments: Any, **options: Any) -> Any:
        first = self._curr
        node = parse(self, *arguments, **options)
        if node and first:
            node.meta["span"] = (first.start, self._prev.end + 1)
        return node

    return parse_with_span


class _Parser(DuckDBParser):
    """SQLGlot respells the functions that it knows, at times with another meaning, so it is told of few."""

    FUNCTIONS = {
        name: DuckDBParser.FUNCTIONS[name]
        for name in ("COLUMNS", "PERCENTILE_CONT", "PERCENTILE_DISC", *_NAVIGATION)
    }
    FUNCTION_PARSERS = {
        name: DuckDBParser.FUNCTION_PARSERS[name]
        for name in ("CAST", "EXTRACT", "OVERLAY", "POSITION", "SUBSTRING", "TRIM", "TRY_CAST")
    }
    NO_PAREN_FUNCTIONS = {}
    ARRAY_CONSTRUCTORS = {"ARRAY": exp.Array}

    _parse_unary = _spanned(DuckDBParser._parse_unary)
    _parse_range = _spanned(DuckDBParser._parse_range)
    _parse_function_call = _spanned(DuckDBParser._parse_function_call)
    _parse_table_parts = _spanned(DuckDBParser._parse_table_parts)

    def _parse_function_args(self, alias: bool = False) -> list[exp.Expr]:
        """SQLGlot takes the arguments after DISTINCT for one tuple, and would print them so."""
        arguments = super()._parse_function_args(alias)
        first = arguments[0] if arguments else None
        distinct = first.this if isinstance(first, exp.Order) else first
        if not first or not isinstance(distinct, exp.Distinct) or len(distinct.expressions) < 2:
            return arguments
        value, *rest = distinct.expressions
        if first is not distinct:
            first.set("this", rest.pop())
            rest.append(first)
        return [exp.Distinct(expressions=[value]), *rest]


def parse_formula(text: str, noun: str = gettext_noop("formula")) -> exp.Expr:
    masked, tokens = _read(text, noun)
    if select := next((token for token in tokens if token.token_type is TokenType.SELECT), None):
        if noun != "formula":
            raise refusal(
                gettext("A {noun} is one expression, and cannot hold a query.").format(noun=gettext(noun)),
                _at(select),
            )
        raise refusal(
            gettext("A formula works on one row, and cannot hold a query. Use the SQL operator."), _at(select)
        )
    _check_syntax(text, masked, tokens, "SELECT ")
    with _syntax_errors(text, tokens):
        [tree] = _Parser(dialect=_DIALECT).parse_into(exp.Condition, tokens, text)
    if not tree:
        raise _unexpected(text, tokens, 0)
    return tree


def parse_query(text: str) -> exp.Expr:
    masked, tokens = _read(text, gettext_noop("query"))
    if tokens[0].token_type not in _QUERY_STARTS | {TokenType.PIVOT, TokenType.UNPIVOT}:
        raise refusal(gettext("Only a SELECT can be used here."), _at(tokens[0]))
    _check_syntax(text, masked, tokens)
    with _syntax_errors(text, tokens):
        [tree] = _Parser(dialect=_DIALECT).parse(tokens, text)
    if not isinstance(tree, exp.Query | exp.Values | exp.Pivot):
        raise refusal(gettext("Only a SELECT can be used here."), _at(tokens[0]))
    return tree


def verbatim(sql: str) -> exp.Expr:
    """An expression that was printed from a tree, with its functions as DuckDB is given them."""
    [tree] = _Parser(dialect=_DIALECT).parse_into(exp.Condition, _DIALECT.tokenize(sql), sql)
    assert tree
    return tree


@lru_cache(maxsize=1024)
def shared_tree(text: str) -> exp.Expr:
    """A query's tree for those who only look at it. Nothing may change it."""
    return parse_query(text)


def _read(text: str, noun: str) -> tuple[str, list[Token]]:
    noun = gettext(noun)
    if len(text) > MAX_LENGTH:
        raise refusal(
            gettext("A {noun} has at most {max_length:,} characters; this one has {count:,}.").format(
                noun=noun, max_length=MAX_LENGTH, count=len(text)
            )
        )
    if broken := re.search("[\0\ud800-\udfff]", text):
        raise refusal(gettext("This character cannot be used. Delete it."), broken.span())
    masked = _PIECES.sub(_mask, text)
    try:
        tokens = _DIALECT.tokenize(masked)
    except TokenError:
        raise refusal(
            gettext("The {noun} cannot be read. Check its quotes and comments.").format(noun=noun),
            (0, len(text)),
        ) from None
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise refusal(gettext("The {noun} is empty.").format(noun=noun))
    for token in tokens:
        if token.token_type is TokenType.SEMICOLON:
            raise refusal(
                gettext("Write only one {noun}: nothing may follow a semicolon.").format(noun=noun),
                _at(token),
            )
        token.comments = []
        if token.token_type is TokenType.STRING and MACRO.fullmatch(spelled := text[slice(*_at(token))]):
            token.text = BARE + spelled
    return masked, tokens


def _mask(piece: re.Match[str]) -> str:
    """A string of the same length stands for a macro outside quotes, so that offsets stay true."""
    if piece["wide"]:
        raise refusal(
            gettext("Write “{plain}” in place of the wide “{wide}”.").format(
                plain=_WIDE_SIGNS[piece[0]], wide=piece[0]
            ),
            piece.span(),
        )
    if piece["unclosed"]:
        said = (
            gettext("This comment is never closed.")
            if piece[0] == "/*"
            else gettext("This quote is never closed.")
        )
        raise refusal(said, (piece.start(), len(piece.string)))
    return "'" + "_" * (len(piece[0]) - 2) + "'" if piece["macro"] else piece[0]


def _check_syntax(text: str, masked: str, tokens: list[Token], prefix: str = "") -> None:
    sql = prefix + masked[: tokens[-1].end + 1]
    try:
        if syntax_fault(sql) is not None:
            # DuckDB blames the last word of a text that ends too soon, unless something else follows.
            raise _unexpected(text, tokens, (syntax_fault(sql + " }") or 0) - len(prefix))
    except Unbound as error:
        raise refusal(plain(str(error))) from None


@contextmanager
def _syntax_errors(text: str, tokens: list[Token]) -> Iterator[None]:
    try:
        yield
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            raise refusal(gettext(TOO_DEEP)) from None
        place = (error.errors[0]["line"], error.errors[0]["col"]) if error.errors else None
        start = next((token.start for token in tokens if (token.line, token.col) == place), 0)
        raise _unexpected(text, tokens, start) from None


def _unexpected(text: str, tokens: list[Token], offset: int) -> Exception:
    token = next((token for token in tokens if token.end >= offset), None)
    spelled = text[slice(*_at(token or tokens[-1]))][:40]
    if token is None:
        return refusal(
            gettext("Something is missing after “{spelled}”.").format(spelled=spelled), _at(tokens[-1])
        )
    return refusal(
        gettext(
            "“{spelled}” is not expected here. Look for a missing comma, bracket or operator, or for a "
            "field's name that needs double quotes."
        ).format(spelled=spelled),
        _at(token),
    )


def _at(token: Token) -> Span:
    return token.start, token.end + 1
