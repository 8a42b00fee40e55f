"""Drops the files in which no row can pass a filter, and the tests that every remaining row passes."""

from dataclasses import replace

from workbench.engine.expressions import And, Expression
from workbench.engine.extents import file_extents, may_hold, undecided
from workbench.engine.plan import DataFile, Filter, Plan, Scan
from workbench.engine.trees import columns_in, conjuncts, rewritten


def prune_files(plan: Plan) -> Plan:
    return rewritten(plan, _prune)


def _prune(plan: Plan) -> Plan:
    if isinstance(plan, Filter) and isinstance(plan.input, Scan):
        return _pruned(plan.input, plan.predicate)
    return plan


def _pruned(scan: Scan, predicate: Expression) -> Plan:
    tested = columns_in(predicate)
    reads = [(column, name) for column, name in scan.reads if column in tested]
    files: list[DataFile] = []
    needed: set[Expression] = set()
    for file in scan.files:
        extents = file_extents(file, reads)
        if may_hold(predicate, extents):
            files.append(file)
            needed.update(undecided(predicate, extents))
    scan = replace(scan, files=tuple(files))
    tests = tuple(test for test in conjuncts(predicate) if test in needed)
    return Filter(scan, And(tests)) if tests else scan
