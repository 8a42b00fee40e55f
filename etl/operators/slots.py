"""The fields of a table in the making."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext

from etl.operators.base import Audit, Table
from etl.operators.findings import each, refusal
from workbench.catalog.datasets import Note
from workbench.engine.errors import Place, placed
from workbench.engine.expressions import Column, Expression
from workbench.engine.plan import Plan, Project, Sort
from workbench.engine.relation import Relation


@dataclass(frozen=True)
class Slot:
    name: str
    value: Expression
    note: Note | None = None
    place: Place = ()
    """The setting that named it, if one did."""

    def holding(self, value: Expression) -> "Slot":
        """The same field with other values. A lookup table fits one type only."""
        is_retyped = value.type != self.value.type
        note = replace(self.note, lookup=None) if self.note and is_retyped else self.note
        return replace(self, value=value, note=note)


def slots_of(table: Table) -> dict[str, Slot]:
    pairs = zip(table.relation.names, table.relation.plan.columns, strict=True)
    return {name: Slot(name, column, table.notes.get(name)) for name, column in pairs}


def pick(table: Table, name: str, *place: str | int) -> Column:
    with placed(*place):
        return table.relation.column(name)


def pick_all(table: Table, names: Sequence[str], key: str) -> tuple[Column, ...]:
    refuse_repeats(names, key)
    return tuple(each(key, names, table.relation.column))


def refuse_repeats(names: Iterable[str], key: str, *within: str) -> None:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            raise refusal(
                gettext("“{name}” is listed twice. Remove one of them.").format(name=name),
                key,
                index,
                *within,
            )
        seen.add(name)


def build(plan: Plan, slots: Iterable[Slot], ordered: bool, audits: tuple[Audit, ...] = ()) -> Table:
    """The table of these fields, each computed from a row of `plan`."""
    slots = list(slots)
    _refuse_clashes(slots)
    outputs = tuple((Column.new(slot.value.type), slot.value) for slot in slots)
    relation = Relation(Project(plan, outputs), tuple(slot.name for slot in slots))
    return Table(relation, {slot.name: slot.note for slot in slots if slot.note}, ordered, audits)


def rebuild(table: Table, slots: Iterable[Slot], audits: tuple[Audit, ...] = ()) -> Table:
    """The table's rows with other fields."""
    return build(table.relation.plan, slots, table.ordered, audits)


def with_rows(table: Table, plan: Plan, ordered: bool) -> Table:
    """The table's fields over the rows of a plan that has its columns, and perhaps more."""
    if plan.columns != table.relation.plan.columns:
        return build(plan, slots_of(table).values(), ordered)
    return Table(Relation(plan, table.relation.names), table.notes, ordered)


def extend(plan: Plan, values: Iterable[Expression]) -> tuple[Plan, list[Column]]:
    """The plan with one more column for each value that is not a column already, and the values' columns."""
    pairs = [(value if isinstance(value, Column) else Column.new(value.type), value) for value in values]
    added = tuple((column, value) for column, value in pairs if column is not value)
    kept = tuple((column, column) for column in plan.columns)
    return Project(plan, kept + added) if added else plan, [column for column, _ in pairs]


def in_order(plan: Plan, ordered: bool) -> Plan:
    """Where the order of rows is undefined, all columns set it."""
    return plan if ordered else Sort(plan, ())


def _refuse_clashes(slots: Sequence[Slot]) -> None:
    seen: dict[str, Slot] = {}
    for slot in slots:
        if (other := seen.setdefault(slot.name.casefold(), slot)) is not slot:
            case = "" if other.name == slot.name else gettext(", and letter case does not tell names apart")
            raise refusal(
                gettext(
                    "There is already a field “{name}”{case}. Use another name, or rename that one."
                ).format(name=other.name, case=case),
                *(slot.place or other.place),
            )
