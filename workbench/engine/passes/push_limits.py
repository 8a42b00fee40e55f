"""Moves limits down to the scans, and keeps only the files that hold the wanted rows."""

from dataclasses import replace

from workbench.engine.plan import Limit, Plan, Project, Scan
from workbench.engine.trees import chain, rewritten, stacked


def push_limits(plan: Plan) -> Plan:
    return rewritten(plan, lambda node: _pushed(node) if isinstance(node, Limit) else node)


def _pushed(limit: Limit) -> Plan:
    projections, source = chain(limit.input, Project)
    if isinstance(source, Scan):
        return stacked(projections, _page(source, limit.count, limit.offset))
    return stacked(projections, replace(limit, input=source))


def _page(scan: Scan, count: int, offset: int) -> Limit:
    files = []
    passed = skipped = 0
    for file in scan.files:
        if passed + file.rows <= offset:
            skipped += file.rows
        elif passed < offset + count:
            files.append(file)
        passed += file.rows
    return Limit(replace(scan, files=tuple(files)), count, offset - skipped)
