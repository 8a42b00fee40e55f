"""How much of a dataset a grant lets someone read."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from workbench.engine.conditions import AllOf, Node, Op, Test, parse_condition
from workbench.ui.conditions import condition_json


@dataclass(frozen=True)
class Limits:
    columns: frozenset[str] | None = None
    """None is every field, even those that it gains later."""
    rows: frozenset[str] = frozenset()
    """Conditions as JSON, all of which a row must meet."""

    @classmethod
    def of(cls, columns: Iterable[str] | None = None, condition: Node | None = None) -> Self:
        rows = frozenset(map(condition_json, _conjuncts(condition))) if condition else frozenset()
        return cls(None if columns is None else frozenset(columns), rows)

    @classmethod
    def parse(cls, data: dict[str, Any] | None) -> Self:
        columns, rows = (data or {}).get("columns"), (data or {}).get("rows", ())
        return cls(None if columns is None else frozenset(columns), frozenset(rows))

    def dump(self) -> dict[str, list[str]]:
        columns = {} if self.columns is None else {"columns": sorted(self.columns)}
        return columns | ({"rows": sorted(self.rows)} if self.rows else {})

    @property
    def is_whole(self) -> bool:
        return self.columns is None and not self.rows

    @property
    def condition(self) -> Node | None:
        return AllOf(all=self._conditions) if self.rows else None

    @property
    def _conditions(self) -> list[Node]:
        return [parse_condition(json.loads(text)) for text in sorted(self.rows)]

    def __and__(self, other: "Limits") -> "Limits":
        limited = [each.columns for each in (self, other) if each.columns is not None]
        return Limits(frozenset.intersection(*limited) if limited else None, self.rows | other.rows)

    def hidden(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.columns is not None and name not in self.columns]

    def covers_rows(self, other: "Limits") -> bool:
        """Whether it has all the other's rows, whatever the table holds. Errs towards no."""
        theirs = other._conditions
        return all(any(_implies(each, own) for each in theirs) for own in self._conditions)

    def covers(self, other: "Limits") -> bool:
        has_columns = self.columns is None or (other.columns is not None and other.columns <= self.columns)
        return has_columns and self.covers_rows(other)


WHOLE = Limits()


def _conjuncts(condition: Node) -> Iterator[Node]:
    if isinstance(condition, AllOf):
        for member in condition.all:
            yield from _conjuncts(member)
    else:
        yield condition


def _implies(narrow: Node, wide: Node) -> bool:
    if isinstance(narrow, Test) and isinstance(wide, Test) and {narrow.op, wide.op} <= {Op.EQ, Op.IN}:
        return narrow.field == wide.field and set(narrow.texts) <= set(wide.texts)
    return condition_json(narrow) == condition_json(wide)
