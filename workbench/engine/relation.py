"""A plan together with the names that users know its columns by."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.engine.errors import UserError
from workbench.engine.expressions import Column, Expression
from workbench.engine.plan import DataFile, Filter, Limit, Plan, Project, Scan, Sort, SortKey, stored_name
from workbench.engine.types import Field
from workbench.engine.words import gettext


@dataclass(frozen=True)
class Relation:
    plan: Plan
    names: tuple[str, ...]

    @classmethod
    def scan(cls, fields: Sequence[Field], files: Iterable[DataFile] = ()) -> "Relation":
        reads = tuple((Column.new(field.type), stored_name(at)) for at, field in enumerate(fields))
        return cls(Scan(tuple(files), reads), tuple(field.name for field in fields))

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(Field(name, c.type) for name, c in zip(self.names, self.plan.columns, strict=True))

    def column(self, name: str) -> Column:
        if name not in self.names:
            folded = {known.casefold(): known for known in self.names}
            close = difflib.get_close_matches(name.casefold(), folded, n=1)
            hint = " " + gettext("Did you mean “{name}”?").format(name=folded[close[0]]) if close else ""
            raise UserError(gettext("There is no field “{name}”.{hint}").format(name=name, hint=hint))
        return self.plan.columns[self.names.index(name)]

    def where(self, predicate: Expression) -> "Relation":
        return Relation(Filter(self.plan, predicate), self.names)

    def select(self, sources: dict[str, str]) -> "Relation":
        """The fields that are the values of `sources`, named by its keys."""
        columns = map(self.column, sources.values())
        return Relation(Project(self.plan, tuple((Column.new(c.type), c) for c in columns)), tuple(sources))

    def sort(self, name: str, descending: bool = False) -> "Relation":
        return Relation(Sort(self.plan, (SortKey(self.column(name), descending),)), self.names)

    def limit(self, count: int, offset: int = 0) -> "Relation":
        return Relation(Limit(self.plan, count, offset), self.names)
