"""Rewrites that leave a plan's result as it is, and make it cheaper on every engine.

They take one piece of a plan, as `cutting` leaves it: only its row-wise chains may be long or shared.
"""

from workbench.engine.passes.hoist_formulas import hoist_formulas
from workbench.engine.passes.prune_columns import prune_columns
from workbench.engine.passes.prune_files import prune_files
from workbench.engine.passes.push_filters import push_filters
from workbench.engine.passes.push_limits import push_limits
from workbench.engine.passes.turn_joins import turn_joins
from workbench.engine.plan import Plan

PASSES = (hoist_formulas, push_filters, prune_files, push_limits, turn_joins, prune_columns)


def optimise(plan: Plan) -> Plan:
    for rewrite in PASSES:
        plan = rewrite(plan)
    return plan
