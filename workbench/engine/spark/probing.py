"""Tries out a cluster's way to the data files."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.execution import rows, stream
from workbench.engine.failures import UnreadableFile
from workbench.engine.plan import DataFile
from workbench.engine.relation import Relation
from workbench.engine.store import Store
from workbench.engine.types import INTEGER, Field

_FIELDS = (Field("probe", INTEGER),)


def probe(root: Path, budget: Budget) -> str:
    """The cluster copies a file of the worker's, and the worker reads the copy. Gives Spark's version."""
    assert budget.cluster
    store, local, files = Store(root), replace(budget, cluster=None), list[DataFile]()
    try:
        files += store.write(_FIELDS, [pa.table({"probe": [1]})], budget=local)
        copies = store.write(
            _FIELDS, stream(Relation.scan(_FIELDS, files).plan, budget=budget), budget=budget
        )
        files += copies
        if rows(Relation.scan(_FIELDS, copies).plan, budget=local) != [(1,)]:
            raise UnreadableFile
    finally:
        store.remove(files)
    return budget.cluster.session.version
