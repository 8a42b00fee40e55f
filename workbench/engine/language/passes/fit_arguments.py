"""Any integer serves as a count of days, digits or characters, where DuckDB takes only 32 bits."""

from collections.abc import Iterator

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.language.catalogue import catalogue
from workbench.engine.language.ducktypes import INTEGERS, NARROW_INTEGERS
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import cast_to


def fit_arguments(node: exp.Expr, types: Types) -> None:
    for count in list(_counts(node, types)):
        if types.of(count) in INTEGERS - NARROW_INTEGERS:
            cast_to(count, "INT")


def _counts(node: exp.Expr, types: Types) -> Iterator[exp.Expr]:
    if isinstance(node, exp.Add | exp.Sub):
        for day, count in ((node.left, node.right), (node.right, node.left)):
            if types.of(day) == "DATE":
                yield count
    elif called(node) == "date_add":
        yield from node.expressions[1:]
    elif name := called(node):
        yield from (term for at, term in enumerate(node.expressions) if (name, at) in catalogue().narrow)
