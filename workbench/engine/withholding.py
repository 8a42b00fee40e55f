"""Columns that a plan has, but may not read; and which scanned columns a plan does read."""

from collections.abc import Collection, Iterable, Mapping

from workbench.engine.errors import UserError
from workbench.engine.expressions import Column
from workbench.engine.plan import Plan, Scan
from workbench.engine.relation import Relation
from workbench.engine.trees import bottom_up


class Withheld(str):
    """Stands in a `Scan` for a column's name in the files. It is the refusal to give, so no file has it."""


def refuse_withheld(pruned: Plan) -> None:
    for node in bottom_up(pruned):
        for _, name in node.reads if isinstance(node, Scan) else ():
            if isinstance(name, Withheld):
                raise UserError(str(name))


def fields_needed(plans: Iterable[Plan], scanned: Iterable[tuple[str, Relation]]) -> dict[str, set[str]]:
    """For each of the named scans, the fields that decide the plans' rows or values."""
    read = _read({plan: plan.columns for plan in plans})
    needed: dict[str, set[str]] = {}
    for reference, relation in scanned:
        columns = zip(relation.names, relation.plan.columns, strict=True)
        needed.setdefault(reference, set()).update(name for name, column in columns if column in read)
    return needed


def readable_part(relation: Relation) -> Relation:
    """Less the fields that need a withheld column. If all do it is as it was, and executing it says why."""

    def is_readable(name: str) -> bool:
        read = _read({relation.plan: [relation.column(name)]})
        return not any(isinstance(stored, Withheld) for stored in read.values())

    kept = [name for name in relation.names if is_readable(name)]
    return relation.select({name: name for name in kept}) if 0 < len(kept) < len(relation.names) else relation


def _read(roots: Mapping[Plan, Collection[Column]]) -> dict[Column, str]:
    from workbench.engine.passes.prune_columns import prune_together  # SQLGlot is slow to import.

    scans = (each.plan for each in prune_together(roots).values() if isinstance(each.plan, Scan))
    return {column: name for scan in scans for column, name in scan.reads}
