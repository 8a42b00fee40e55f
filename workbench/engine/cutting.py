"""Finds the nodes to compute ahead, so that what is left between them is shallow and does no work twice."""

from collections import Counter

from workbench.engine.plan import Filter, Plan, Project, Sql
from workbench.engine.trees import bottom_up, inputs_of

_DEEPEST = 8


def cuts(plan: Plan) -> list[Plan]:
    """In dependency order. Row-wise steps over stored rows are never cut: they stream, and are repeated."""
    nodes = bottom_up(plan)
    reads: Counter[Plan] = Counter()
    for node in nodes:
        # A query may read an input any number of times.
        reads.update([*inputs_of(node)] * (2 if isinstance(node, Sql) else 1))
    depths: dict[Plan, int] = {}
    found = []
    for node in nodes[:-1]:
        own = 0 if isinstance(node, Filter | Project) else 1
        depths[node] = max((depths[input] + own for input in inputs_of(node)), default=0)
        if depths[node] >= (1 if reads[node] > 1 else _DEEPEST):
            found.append(node)
            depths[node] = 0
    return found
