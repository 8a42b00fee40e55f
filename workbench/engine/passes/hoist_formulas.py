"""Computes the formulas in measures' conditions beforehand, so that only row-wise steps hold any."""

from dataclasses import replace

from workbench.engine.expressions import Column, Expression
from workbench.engine.plan import Aggregate, Plan, Project
from workbench.engine.trees import has_formula, rewritten


def hoist_formulas(plan: Plan) -> Plan:
    return rewritten(plan, lambda node: _hoisted(node) if isinstance(node, Aggregate) else node)


def _hoisted(plan: Aggregate) -> Aggregate:
    conditions = (measure.where for measure in plan.measures if measure.where)
    hoisted = {where: Column.new(where.type) for where in conditions if has_formula(where)}
    if not hoisted:
        return plan
    outputs: list[tuple[Column, Expression]] = [(column, column) for column in plan.input.columns]
    outputs += [(column, where) for where, column in hoisted.items()]
    measures = (
        replace(each, where=each.where and hoisted.get(each.where, each.where)) for each in plan.measures
    )
    return Aggregate(Project(plan.input, tuple(outputs)), plan.keys, tuple(measures))
