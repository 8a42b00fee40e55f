"""Reads a scan's files by row group, leaving out those that their statistics rule out."""

from collections.abc import Collection
from functools import partial

import pandas as pd

from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import And, Column, Compare, Expression, In, Match, Not
from workbench.engine.extents import may_hold, undecided
from workbench.engine.frames.batches import Tasks
from workbench.engine.frames.evaluation import keep
from workbench.engine.frames.row_groups import RowGroup, row_groups
from workbench.engine.plan import Scan
from workbench.engine.trees import columns_in, conjuncts
from workbench.engine.types import TEXT


def scan(plan: Scan, predicate: Expression, wanted: Collection[Column], calculator: Calculator) -> Tasks:
    tested = columns_in(predicate)
    codable = _only_compared(predicate).difference(wanted)
    for file in plan.files:
        for group in row_groups(plan, file.path, tested):
            if may_hold(predicate, group.extents):
                yield partial(
                    _passing, group, undecided(predicate, group.extents), wanted, codable, calculator
                )


def _only_compared(predicate: Expression) -> set[Column]:
    """The text columns whose tests can be answered once for each distinct value."""
    compared, others = set(), set()
    for test in conjuncts(predicate):
        plain = test.operand if isinstance(test, Not) else test
        if isinstance(plain, Compare | In | Match) and isinstance(plain.operand, Column):
            compared.add(plain.operand)
        else:
            others |= columns_in(test)
    return {column for column in compared - others if column.type == TEXT}


def _passing(
    group: RowGroup,
    tests: tuple[Expression, ...],
    wanted: Collection[Column],
    codable: set[Column],
    calculator: Calculator,
) -> pd.DataFrame:
    """A column whose tests the statistics have answered is not read for them."""
    tested = columns_in(*tests)
    coded = [column for column in codable & tested if group.has_few_words(column)]
    frame = group.read([each for each in group.chunks if each in wanted or each in tested], coded)
    return keep(And(tests), wanted, calculator, frame) if tests else frame
