"""A formula as Spark SQL."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from workbench.engine.expressions import Formula, Literal
from workbench.engine.language.binding import sql_of
from workbench.engine.language.ducktypes import duck_name
from workbench.engine.language.parsing import verbatim
from workbench.engine.spark.language.casts import checked, convert
from workbench.engine.spark.language.expressions import Translator
from workbench.engine.spark.language.terms import Term, Unsupported
from workbench.engine.spark.ordering import Keys


@dataclass(frozen=True)
class _Operands:
    terms: Sequence[Term]
    order: Keys = ()

    def column(self, column: exp.Column) -> Term:
        return self.terms[int(column.name.removeprefix("a"))]

    def subquery(self, query: exp.Expr) -> tuple[exp.Expr, str]:
        raise Unsupported


def translate(formula: Formula, operands: Sequence[exp.Expr], tree: exp.Expr | None = None) -> exp.Expr:
    """Raises `Invalid`. `tree` is the formula's own, if it knows its places in a user's text."""
    terms = [
        Term(
            operand,
            duck_name(each.type),
            each.value if isinstance(each, Literal) and isinstance(each.value, str) else None,
        )
        for each, operand in zip(formula.operands, operands, strict=True)
    ]
    # Our own formulas are parsed into SQLGlot's functions. What counts is the text that DuckDB is given.
    tree = tree.copy() if tree else verbatim(sql_of(formula.tree))
    term = Translator(_Operands(terms), guarded=not formula.by_user).term(tree)
    return checked(convert(term, formula.type), formula.type)
