"""Groups by a joined text without copying it to every row: the join carries a number for it instead."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa

from workbench.engine.expressions import Column
from workbench.engine.frames.batches import whole
from workbench.engine.passes.prune_columns import prune_columns
from workbench.engine.plan import Aggregate, Held, Join, Plan, Project
from workbench.engine.trees import carrying, row_wise_chain, stored_rows
from workbench.engine.types import INTEGER, TEXT

Words = dict[Column, tuple[Column, pa.Array]]
"""For each key that was replaced, the key that stands for it, and the text that each number means."""

# Numbering a text costs about as much as copying it and grouping by it.
_LEAST_REPEATS = 2


def with_coded_keys(plan: Aggregate, compute: Callable[[Plan], pa.Table]) -> tuple[Aggregate, Words]:
    """`compute` is given the right side of a join, which would be held in any case."""
    input, words = plan.input, Words()
    for key in plan.keys:
        code = Column.new(INTEGER)
        if key.type == TEXT and (found := _coded(input, key, code, compute)):
            input, words[key] = found[0], (code, found[1])
    if not words:
        return plan, words
    keys = tuple(words[key][0] if key in words else key for key in plan.keys)
    coded = prune_columns(Aggregate(input, keys, plan.measures))
    assert isinstance(coded, Aggregate)
    return coded, words


def _coded(
    plan: Plan, text: Column, code: Column, compute: Callable[[Plan], pa.Table]
) -> tuple[Plan, pa.Array] | None:
    """The plan with `code` as one more column, if it has `text` unchanged from the right side of a join."""
    steps, join = row_wise_chain(plan)
    for step in steps:
        term = dict(step.outputs)[text] if isinstance(step, Project) else text
        if not isinstance(term, Column):
            return None
        text = term
    if not isinstance(join, Join):
        return None
    if text in join.left.columns:
        if not (found := _coded(join.left, text, code, compute)):
            return None
        plan, words = replace(join, left=found[0]), found[1]
    elif stored_rows(join.left) >= _LEAST_REPEATS * stored_rows(join.right):
        table = compute(join.right)
        numbered = whole(table[text.id]).dictionary_encode()
        table = table.append_column(code.id, numbered.indices.cast(pa.int64()))
        right = Held(table, (*join.right.columns, code), table.nbytes)
        plan, words = replace(join, right=right), numbered.dictionary
    else:
        return None
    return carrying(code, steps, plan), words
