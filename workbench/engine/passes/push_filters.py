"""Moves filters down to the scans, where statistics can answer them.

A test that holds a formula stays where it is: lower down it could fail on a row that it was never to see.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.engine.expressions import And, Column, Day, Expression, Literal, ParseDay
from workbench.engine.plan import Filter, Plan, Project, Sort, Union
from workbench.engine.trees import columns_in, conjuncts, has_formula, map_inputs, stacked, substitute


def push_filters(plan: Plan, tests: Sequence[Expression] = ()) -> Plan:
    """`tests` come from above."""
    steps: list[Plan] = []
    while isinstance(plan, Filter | Project | Sort):
        staying, tests = _pass(plan, tests)
        if staying:
            steps.append(Filter(plan, And(tuple(staying))))
        if not isinstance(plan, Filter):
            steps.append(plan)
        plan = plan.input
    return stacked(steps, _filtered(plan, tests))


def _pass(
    step: Filter | Project | Sort, tests: Sequence[Expression]
) -> tuple[list[Expression], list[Expression]]:
    """The tests that stay above a step, and those that go on below it."""
    if isinstance(step, Filter):
        own = conjuncts(step.predicate)
        return [*filter(has_formula, own)], [*(test for test in own if not has_formula(test)), *tests]
    if isinstance(step, Sort) or not tests:
        return [], [*tests]
    simple = {column: term for column, term in step.outputs if _is_simple(term)}
    staying = [test for test in tests if not columns_in(test) <= simple.keys()]
    return staying, [substitute(test, simple) for test in tests if columns_in(test) <= simple.keys()]


def _is_simple(term: Expression) -> bool:
    """Whether a test can take it in without growing at every step that it passes."""
    return isinstance(term.operand if isinstance(term, Day | ParseDay) else term, Column | Literal)


def _filtered(plan: Plan, tests: Sequence[Expression]) -> Plan:
    if isinstance(plan, Union):
        return replace(plan, inputs=tuple(_branch(plan, input, tests) for input in plan.inputs))
    plan = map_inputs(plan, push_filters)
    return Filter(plan, And(tuple(tests))) if tests else plan


def _branch(union: Union, input: Plan, tests: Sequence[Expression]) -> Plan:
    columns: Mapping[Column, Expression] = dict(zip(union.columns, input.columns, strict=True))
    return push_filters(input, [substitute(test, columns) for test in tests])
