"""Drops the columns that nothing above them uses. A node may be left with none, and still has its rows."""

from dataclasses import replace

from workbench.engine.expressions import Column
from workbench.engine.plan import Aggregate, Filter, Join, Limit, Plan, Project, Scan
from workbench.engine.trees import columns_in, map_inputs


def prune_columns(plan: Plan) -> Plan:
    return _keeping(plan, set(plan.columns))


def _keeping(plan: Plan, wanted: set[Column]) -> Plan:
    match plan:
        case Scan():
            return replace(plan, reads=tuple(read for read in plan.reads if read[0] in wanted))
        case Filter():
            wanted = wanted | columns_in(plan.predicate)
        case Project():
            plan = replace(plan, outputs=tuple(output for output in plan.outputs if output[0] in wanted))
            wanted = columns_in(*(expression for _, expression in plan.outputs))
        case Join():
            wanted = wanted.union(*plan.keys)
        case Aggregate():
            plan = replace(plan, measures=tuple(each for each in plan.measures if each.output in wanted))
            wanted = set(plan.keys).union(*(columns_in(each.operand, each.where) for each in plan.measures))
        case Limit():
            pass
        case _:
            # A sort, for one, needs every column of its input: they break its ties.
            return map_inputs(plan, prune_columns)
    return map_inputs(plan, lambda input: _keeping(input, wanted))
