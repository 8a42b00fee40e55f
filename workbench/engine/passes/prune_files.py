"""Drops the files in which no row can pass a filter, and the tests that every remaining row passes."""

from dataclasses import replace

from workbench.engine.expressions import And, Column, Expression
from workbench.engine.extents import Extent, Extents, may_hold, undecided
from workbench.engine.plan import DataFile, Filter, Plan, Scan
from workbench.engine.trees import columns_in, conjuncts, rewritten
from workbench.engine.values import parse_value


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
        extents = _extents(file, reads)
        if may_hold(predicate, extents):
            files.append(file)
            needed.update(undecided(predicate, extents))
    scan = replace(scan, files=tuple(files))
    tests = tuple(test for test in conjuncts(predicate) if test in needed)
    return Filter(scan, And(tests)) if tests else scan


def _extents(file: DataFile, reads: list[tuple[Column, str]]) -> Extents:
    extents = {}
    for column, name in reads:
        if bounds := file.bounds.get(name):
            low, high = (end and parse_value(end, column.type) for end in (bounds.low, bounds.high))
            extents[column] = Extent(low, high, values=bounds.nulls < file.rows, nulls=bounds.nulls > 0)
    return extents
