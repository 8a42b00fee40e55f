"""Moves limits down to the scans, and keeps only the files that hold the wanted rows."""

from dataclasses import replace

from workbench.engine.plan import Limit, Plan, Project, Scan
from workbench.engine.trees import map_inputs


def push_limits(plan: Plan) -> Plan:
    match plan:
        case Limit(input=Project() as project):
            return replace(project, input=push_limits(replace(plan, input=project.input)))
        case Limit(input=Scan() as scan):
            return _page(scan, plan.count, plan.offset)
    return map_inputs(plan, push_limits)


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
