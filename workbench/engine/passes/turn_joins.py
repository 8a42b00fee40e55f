"""Puts the smaller input of a join on the right, which is the side that is held in memory."""

from typing import Literal as OneOf

from workbench.engine.plan import Join, Plan
from workbench.engine.trees import only, rewritten, stored_rows

_MIRRORED: dict[str, OneOf["inner", "left", "right", "full"]] = {
    "inner": "inner",
    "left": "right",
    "right": "left",
    "full": "full",
}


def turn_joins(plan: Plan) -> Plan:
    return rewritten(plan, lambda node: _turned(node) if isinstance(node, Join) else node)


def _turned(join: Join) -> Plan:
    if join.how not in _MIRRORED or stored_rows(join.right) <= stored_rows(join.left):
        return join
    keys = tuple((right, left) for left, right in join.keys)
    return only(Join(join.right, join.left, _MIRRORED[join.how], keys), join.columns)
