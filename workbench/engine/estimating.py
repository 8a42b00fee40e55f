"""The memory that a plan would need on pandas, which streams all but what a node must hold."""

from collections.abc import Mapping

from workbench.engine.plan import Aggregate, Function, Join, Limit, Measure, Plan, Sort, Sql, Window
from workbench.engine.shapes import Shape, shapes
from workbench.engine.trees import bottom_up, inputs_of

# Bytes, as measured on the executor.
_HASHED = 56
"""For each key of a hash table, beside the key."""
_STATE = 16
"""For each group and measure."""
_ORDERED = 40
"""For each row that is sorted."""
_ROWS_IN_FLIGHT = 1 << 20


def holds_rows(plan: Plan) -> bool:
    return any(isinstance(node, Aggregate | Join | Sort | Window | Sql) for node in bottom_up(plan))


def estimate(plan: Plan, room: int) -> int:
    """Bytes. Only if the files' statistics cannot show that it fits in `room` are some rows read."""
    rough = _peak(plan, shapes(plan, sampled=False))
    return rough if rough <= room else _peak(plan, shapes(plan, sampled=True))


def _peak(plan: Plan, shape: Mapping[Plan, Shape]) -> int:
    nodes = bottom_up(plan)
    tops = {node.input: node.offset + node.count for node in nodes if isinstance(node, Limit)}
    peak = 0.0
    # What each node holds, with those below it, while it gives its rows.
    kept: dict[Plan, float] = {}
    for node in nodes:
        below = sum(kept[input] for input in inputs_of(node))
        own = _own(node, shape, tops.get(node))
        peak = max(peak, below + own)
        if isinstance(node, Aggregate | Sort):
            kept[node] = min(own, shape[node].size)
        else:
            kept[node] = below + own
    batches = (min(each.rows, _ROWS_IN_FLIGHT) * each.width(each.values) for each in shape.values())
    return round(peak + max(batches))


def _own(node: Plan, shape: Mapping[Plan, Shape], top: int | None) -> float:
    match node:
        case Aggregate():
            groups, input = shape[node].rows, shape[node.input]
            keys = groups * (_HASHED + 2 * input.width(node.keys))
            return keys + sum(_measure(measure, groups, input) for measure in node.measures)
        case Sort():
            input = shape[node.input]
            rows = input.rows if top is None else min(input.rows, 2 * top)
            return rows * (_ORDERED + 2 * input.width(node.columns))
        case Join():
            right = shape[node.right]
            return 2 * right.size + right.rows * (_HASHED + right.width(key for _, key in node.keys))
        case Window() | Sql():
            # These run in DuckDB on either engine, and may hold all that they are given.
            return sum(2 * shape[input].size for input in inputs_of(node))
    return 0


def _measure(measure: Measure, groups: float, input: Shape) -> float:
    state, operands = groups * _STATE, [measure.operand] if measure.operand else []
    width = input.width(operands)
    match measure.function:
        case Function.COUNT_DISTINCT:
            return state + min(input.rows, groups * input.distinct(operands)) * (_HASHED + 8 + width)
        case Function.MEDIAN | Function.CONCAT:
            return state + input.rows * (_ORDERED + 3 * width)
        case Function.MIN | Function.MAX:
            return max(state, 2 * groups * width)
    return state
