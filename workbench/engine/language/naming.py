"""Names the terms of a SELECT that have no name, before rewriting changes how they are spelled."""

import itertools

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.names import NAME_LENGTH


def name_terms(tree: exp.Expr) -> None:
    # A name that the query already uses would capture those uses.
    used = {identifier.name.casefold() for identifier in tree.find_all(exp.Identifier)}
    for select in list(tree.find_all(exp.Select)):
        taken = set(used)
        for position, term in enumerate(select.expressions, 1):
            if isinstance(term, exp.Alias | exp.Column | exp.Star) or term.find(exp.Columns):
                continue
            name = _free(_suggestion(term, position), taken)
            taken.add(name.casefold())
            alias = exp.Alias(alias=exp.to_identifier(name, quoted=True))
            term.replace(alias)
            alias.set("this", term)


def _suggestion(term: exp.Expr, position: int) -> str:
    """`sum(amount)` is sum_amount, and what is no call is named by its position."""
    if isinstance(term, exp.Window | exp.Filter):
        return _suggestion(term.this, position)
    if not (function := called(term)):
        return f"column_{position}"
    field = term.find(exp.Column)
    return f"{function}_{field.name}" if field else function


def _free(name: str, taken: set[str]) -> str:
    stem = name[: NAME_LENGTH - 5]
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)
