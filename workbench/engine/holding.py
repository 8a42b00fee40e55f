"""Keeps computed rows for the work that comes after: in memory while there is room, and else on disk."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import pyarrow as pa

from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.disk import disk_errors, scratch_folder
from workbench.engine.expressions import Column
from workbench.engine.plan import Held, Plan, Union
from workbench.engine.trees import bottom_up, grafted, inputs_of

ROOM_BYTES = 2**30


def room_in(budget: Budget) -> int:
    """The bytes that held rows may take in memory."""
    return budget.memory // 4 if budget.memory else ROOM_BYTES


def hold(tables: Iterator[pa.Table], columns: Sequence[Column], room: int, budget: Budget) -> Held:
    schema = result_schema(columns)
    kept, size = [], 0
    for table in tables:
        kept.append(table)
        size += table.nbytes
        if size > room:
            return Held(_spilled(chain(_drained(kept), tables), schema, budget), tuple(columns), resident=0)
    return Held(pa.concat_tables(kept) if kept else schema.empty_table(), tuple(columns), size)


def _drained(tables: list[pa.Table]) -> Iterator[pa.Table]:
    while tables:
        yield tables.pop(0)


def _spilled(tables: Iterable[pa.Table], schema: pa.Schema, budget: Budget) -> pa.Table:
    """The file loses its name at once, so its space is freed with the table, even in a crash."""
    with disk_errors("The rows could not be set aside"), scratch_folder(budget) as folder:
        path = str(folder / "rows.arrow")
        with pa.OSFile(path, "wb") as sink, pa.ipc.new_file(sink, schema) as writer:
            for table in tables:
                writer.write_table(table)
        with pa.memory_map(path) as source:
            return pa.ipc.open_file(source).read_all()


class Results:
    """The results of a sequence of plans, each kept until the last plan that contains it is done."""

    def __init__(self, plans: Sequence[Plan], budget: Budget) -> None:
        self._budget = budget
        self._kept: dict[Plan, Plan] = {}
        self._last_use: dict[Plan, int] = {}
        for at, plan in enumerate(plans):
            reached = bottom_up(plan, stop=self._last_use.__contains__)
            self._last_use |= {node: at for node in reached if node is plan or node in self._last_use}

    @property
    def room(self) -> int:
        """The bytes that one more result may take in memory."""
        held = (result for result in self._kept.values() if isinstance(result, Held))
        return room_in(self._budget) - sum(result.resident for result in held)

    def is_used_after(self, plan: Plan, at: int) -> bool:
        return self._last_use[plan] > at

    def reused_in(self, plan: Plan) -> Plan:
        return grafted(plan, self._kept)

    def reused_in_all(self, plans: Sequence[Plan]) -> Sequence[Plan]:
        """The nodes that they share stay shared."""
        return inputs_of(self.reused_in(Union(tuple(plans), ())))

    def keep(self, plan: Plan, result: Plan) -> None:
        self._kept[plan] = result

    def release(self, at: int) -> None:
        self._kept = {plan: result for plan, result in self._kept.items() if self.is_used_after(plan, at)}
