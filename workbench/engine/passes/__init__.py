"""Rewrites that leave a plan's result as it is, and make it cheaper on every engine."""

from workbench.engine.passes.prune_columns import prune_columns
from workbench.engine.passes.prune_files import prune_files
from workbench.engine.passes.push_filters import push_filters
from workbench.engine.passes.push_limits import push_limits
from workbench.engine.plan import Plan

PASSES = (push_filters, prune_files, push_limits, prune_columns)


def optimise(plan: Plan) -> Plan:
    for rewrite in PASSES:
        plan = rewrite(plan)
    return plan
