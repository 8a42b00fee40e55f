"""Spark SQL as syntax trees. They are parsed and printed verbatim, since SQLGlot would respell functions."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from sqlglot import Dialect, ErrorLevel, Generator, Parser, exp

from workbench.engine.sql.terms import cast
from workbench.engine.types import Type
from workbench.engine.values import Value, value_text

RAISED = "tagloom: "
"""Begins the errors that are raised in our own words."""

_PLAIN_TEXT = re.compile(r"[\w .,:+*?^|()\[\]/%-]*", re.ASCII)
# A part with more nodes than this is computed once, so that nested rewrites do not multiply it.
_SMALL = 40


class _Parser(Parser):
    FUNCTIONS = {}
    FUNCTION_PARSERS = {name: Parser.FUNCTION_PARSERS[name] for name in ("CAST", "TRY_CAST")}
    ARRAY_CONSTRUCTORS = {}


class _Printer(Generator):
    TYPE_MAPPING = {exp.DataType.Type.TEXT: "STRING", exp.DataType.Type.TIMESTAMPNTZ: "TIMESTAMP_NTZ"}

    def literal_sql(self, expression: exp.Literal) -> str:
        """As bytes, no text can end its string or name a variable, however the cluster is set up."""
        text = expression.name
        if not expression.is_string:
            return text
        return f"'{text}'" if _PLAIN_TEXT.fullmatch(text) else f"CAST(X'{text.encode().hex()}' AS STRING)"

    def intdiv_sql(self, expression: exp.IntDiv) -> str:
        return self.binary(expression, "DIV")


def printed(tree: exp.Expr) -> str:
    return _Printer(unsupported_level=ErrorLevel.RAISE).generate(tree, copy=False)


@cache
def _parsed(template: str) -> exp.Expr:
    [tree] = _Parser().parse(Dialect().tokenize(template), template)
    assert tree
    return tree


def fill(template: str, /, **parts: exp.Expr | str | int) -> exp.Expr:
    """`template` is a constant, in which the parts stand as columns. A `str` is a text, and never SQL."""
    tree = exp.Paren(this=_parsed(template).copy())
    trees = {name: part if isinstance(part, exp.Expr) else exp.convert(part) for name, part in parts.items()}
    gaps = [column for column in tree.find_all(exp.Column) if column.name in trees]
    repeated = [name for name, uses in Counter(gap.name for gap in gaps).items() if uses > 1]
    large = [name for name in repeated if sum(1 for _ in trees[name].walk()) > _SMALL]
    # Spark allows no subquery near a lambda.
    if large and any(part.find(exp.Select) for part in trees.values()):
        large = []
    names = {name: f"_{name}_" for name in large}
    for gap in gaps:
        gap.replace(exp.column(names[gap.name]) if gap.name in names else enclosed(trees[gap.name]))
    return shared(tree.this.pop(), {names[name]: trees[name].copy() for name in large})


def shared(body: exp.Expr, parts: Mapping[str, exp.Expr]) -> exp.Expr:
    """Computes each part once, for a body that has it as a column. It takes the trees, and copies none."""
    for name, part in parts.items():
        with_part = exp.Lambda(this=body, expressions=[exp.to_identifier(name)])
        body = call("get", call("transform", call("array", part), with_part), exp.convert(0))
    return body


def enclosed(tree: exp.Expr) -> exp.Expr:
    """A copy that can stand anywhere: a syntax tree is printed with no regard for precedence."""
    is_open = isinstance(tree, exp.Binary | exp.Predicate | exp.Not | exp.Neg)
    return exp.Paren(this=tree.copy()) if is_open else tree.copy()


def call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=[each.copy() if each.parent else each for each in arguments])


def joined(operator: type[exp.Expr], terms: Iterable[exp.Expr], empty: exp.Expr) -> exp.Expr:
    """In halves, since Spark recurses as deep as a tree is."""
    parts = list(terms)
    if len(parts) < 2:
        return enclosed(parts[0]) if parts else empty
    left, right = (
        joined(operator, half, empty) for half in (parts[: len(parts) // 2], parts[len(parts) // 2 :])
    )
    return exp.Paren(this=operator(this=left, expression=right))


def literal(value: Value | None, type: Type) -> exp.Expr:
    return cast(exp.Null() if value is None else exp.Literal.string(value_text(value)), type)


def failure(*words: exp.Expr | str) -> exp.Expr:
    pieces = (word.copy() if isinstance(word, exp.Expr) else exp.convert(word) for word in (RAISED, *words))
    return call("raise_error", call("concat", *pieces))


def quoted(text: exp.Expr) -> exp.Expr:
    return fill("concat('“', left(x, 100), CASE WHEN length(x) > 100 THEN '…”' ELSE '”' END)", x=text)


def selected(terms: Iterable[exp.Expr], source: exp.Expr | None) -> exp.Select:
    """SQL has no rows without columns, so a constant stands in for none."""
    select = exp.Select(expressions=list(terms) or [aliased(exp.true(), "nothing")])
    if source:
        select.set("from_", exp.From(this=source))
    return select


def aliased(tree: exp.Expr, name: str) -> exp.Expr:
    return exp.Alias(this=tree.copy() if tree.parent else tree, alias=exp.to_identifier(name))


def derived(query: exp.Expr, name: str = "derived") -> exp.Expr:
    return exp.Subquery(this=query, alias=exp.TableAlias(this=exp.to_identifier(name)))


def values(rows: Iterable[Iterable[exp.Expr]], name: str, columns: Iterable[str]) -> exp.Expr:
    alias = exp.TableAlias(this=exp.to_identifier(name), columns=list(map(exp.to_identifier, columns)))
    return exp.Values(expressions=[exp.Tuple(expressions=list(row)) for row in rows], alias=alias)
