"""The parts of a window function's SQL."""

from sqlglot import exp

from workbench.engine.expressions import Column
from workbench.engine.plan import SortKey, Window, Windowed
from workbench.engine.sql.terms import ordered, reference
from workbench.engine.types import INTEGER

POSITION = Column("row_position", INTEGER)
"""A row's place in the window's input."""

_NUMBERINGS = {"row_number": exp.RowNumber, "rank": exp.Rank, "dense_rank": exp.DenseRank}


def over(window: Window, windowed: Windowed) -> exp.Window:
    # The default frame takes in a row's peers, and the position leaves it none.
    return exp.Window(
        partition_by=[reference(column) for column in window.partition],
        order=exp.Order(expressions=[ordered(key) for key in _order(window, windowed)]),
    )


def navigation(windowed: Windowed) -> exp.Expr:
    """The call of any function but a running sum."""
    if windowed.function in _NUMBERINGS:
        return _NUMBERINGS[windowed.function]()
    assert windowed.operand
    call = exp.Lag if windowed.function == "lag" else exp.Lead
    return call(this=reference(windowed.operand), offset=exp.Literal.number(windowed.offset))


def _order(window: Window, windowed: Windowed) -> tuple[SortKey, ...]:
    if not window.order:
        return (SortKey(POSITION),)
    if windowed.is_rank:
        return window.order
    settled = {*window.partition, *(key.column for key in window.order)}
    ties = [column for column in window.input.columns if column not in settled]
    return (*window.order, *map(SortKey, ties), SortKey(POSITION))
