"""The lineage of a canvas as one node runs it."""

from collections.abc import Iterator

from etl.canvas.scopes import scanned, structure_scope
from etl.node import targets
from etl.node.adapting import Adapted
from etl.node.settings import Replacement
from scheduling.kinds import Sources
from workbench.engine.lineage import Flow, trace


def flows_of(adapted: Adapted, sources: Sources) -> Iterator[Flow]:
    scope, written = structure_scope(sources.__getitem__, adapted.functions), []
    for output in adapted.resolve(adapted.nodes, scope).values():
        if output.node.op == "output" and output.table:
            wanted, relation = adapted.settlement(output.node), output.table.relation
            if isinstance(wanted, Replacement):
                names = targets.mapping(wanted, relation.fields)
                written.append((wanted.dataset, relation.select({new: old for old, new in names.items()})))
            else:
                written.append((output.settings.dataset, relation))
    return trace(written, scanned(adapted.nodes, scope))
