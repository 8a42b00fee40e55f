"""Spells out the terms that COLUMNS(…) stands for."""

from sqlglot import exp

from workbench.engine.language.calls import call
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.sorting import own
from workbench.engine.language.scopes import visible_ctes


def expand_columns(tree: exp.Expr, types: Types) -> exp.Expr:
    """The result is for reading, not for running. A term that DuckDB cannot expand alone is left."""
    if not tree.find(exp.Columns):
        return tree
    tree = tree.copy()
    for select in list(tree.find_all(exp.Select)):
        patterns = {id(pattern) for pattern in own(select, exp.Columns)}
        terms = [each for term in select.expressions for each in _expanded(term, patterns, select, types)]
        select.set("expressions", terms)
    return tree


def _expanded(term: exp.Expr, patterns: set[int], select: exp.Select, types: Types) -> list[exp.Expr]:
    pattern = next((each for each in term.find_all(exp.Columns) if id(each) in patterns), None)
    if pattern is None:
        return [term]
    matched, names = _names(exp.Columns(this=pattern.this.copy()), select, types), _names(term, select, types)
    columns = [exp.column(name, quoted=True) for name in matched]
    values = [call("row", *columns)] if pattern.args.get("unpack") else columns
    if not names or len(names) != len(values):
        return [term]
    return [
        term.unalias()
        .transform(lambda node, value=value: value.copy() if isinstance(node, exp.Columns) else node)
        .as_(name, quoted=True)
        for name, value in zip(names, values, strict=True)
    ]


def _names(term: exp.Expr, select: exp.Select, types: Types) -> list[str]:
    clauses = select.copy().args
    probe = exp.Select(expressions=[term.copy()], from_=clauses.get("from_"), joins=clauses.get("joins"))
    if ctes := [cte.copy() for cte in visible_ctes(select.expressions[0])]:
        probe.set("with_", exp.With(expressions=ctes[::-1], recursive=True))
    return [field.name for field in types.describe_source(probe) or ()]
