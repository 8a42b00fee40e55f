"""Moves filters down to the scans, where statistics can answer them."""

from dataclasses import replace

from workbench.engine.expressions import And, Expression
from workbench.engine.plan import Filter, Plan, Project, Sort
from workbench.engine.trees import map_inputs, substitute


def push_filters(plan: Plan) -> Plan:
    plan = map_inputs(plan, push_filters)
    return _filtered(plan.input, plan.predicate) if isinstance(plan, Filter) else plan


def _filtered(plan: Plan, predicate: Expression) -> Plan:
    match plan:
        case Filter():
            return Filter(plan.input, And((plan.predicate, predicate)))
        case Project():
            return replace(plan, input=_filtered(plan.input, substitute(predicate, dict(plan.outputs))))
        case Sort():
            return replace(plan, input=_filtered(plan.input, predicate))
    return Filter(plan, predicate)
