"""The texts that a query gives as they are written."""

from collections.abc import Iterator

from sqlglot import exp

from workbench.engine.language.refusals import Span, span_of
from workbench.engine.language.scopes import Definition, Scopes


def texts_at(query: exp.Expr, position: int) -> Iterator[tuple[str, Span | None]]:
    """Those of the result's field at that position, through unions, subqueries and WITH clauses."""
    scopes = Scopes({})
    terms: list[Definition] = []
    if (fields := scopes.fields(query)) and position < len(fields):
        terms += fields[position].definitions
    elif isinstance(values := (source := query.args.get("from_")) and source.this, exp.Values) and (
        query.expressions == [exp.Star()]
    ):
        terms += [term for row in values.expressions for term in row.expressions[position : position + 1]]
    for value in (term.unalias().unnest() for term in terms if isinstance(term, exp.Expr)):
        if value.is_string:
            yield value.name, span_of(value)
