"""One query, parsed and indexed once for all standards."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import TypeVar

from sqlglot import exp

from scheduling.code import Query
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.language.linking import full_name, tables_in
from workbench.engine.language.parsing import BARE, shared_tree
from workbench.engine.language.refusals import span_of
from workbench.engine.language.scopes import Scopes, Source, find
from workbench.engine.language.tokens import Span
from workbench.engine.macros import Macros, ParameterPending
from workbench.engine.types import Field

Node = TypeVar("Node", bound=exp.Expr)

_ANY_RUN = Macros(date(2000, 12, 28), parameters=None)
_QUOTED_LENGTH = 60


class Scan:
    """A table that is not among `sources` has unknown fields, of which no standard assumes anything."""

    def __init__(self, query: Query, sources: Mapping[str, Dataset]) -> None:
        self.text, self.writes, self.references = query.text, query.writes, query.tables
        self.tree = shared_tree(query.text)
        self.datasets = {key: sources[each] for key, each in query.tables.items() if each in sources}
        self._fields = {key: {f.name: f for f in each.fields} for key, each in self.datasets.items()}
        self.scopes = Scopes({key: list(fields) for key, fields in self._fields.items()})
        self.tables = tables_in(self.tree)
        self._nodes: dict[type, list[exp.Expr]] = defaultdict(list)
        for node in self.tree.dfs():
            self._nodes[type(node)].append(node)

    def all(self, *types: type[Node]) -> list[Node]:
        return [node for type in types for node in self._nodes[type] if isinstance(node, type)]

    def stored(self) -> list[tuple[exp.Table, Dataset]]:
        named = ((table, full_name(table).lower()) for table, cte in self.tables if not cte)
        return [(table, self.datasets[key]) for table, key in named if key in self.datasets]

    def origin(self, node: exp.Expr) -> tuple[Dataset, Field] | None:
        """The stored field whose values it has, unchanged."""
        output = self.scopes.resolve(node) if isinstance(node := node.unnest(), exp.Column) else None
        if not (output and output.passes):
            return None
        key, name = output.passes
        return self.datasets[key], self._fields[key][name]

    def is_from(self, column: exp.Column, source: Source) -> bool | None:
        """None if there is no telling."""
        if column.table:
            return column.table.lower() == source.node.alias_or_name.lower()
        return None if source.fields is None else bool(find(column.name, source.fields))

    def value(self, node: exp.Expr) -> str:
        """A literal's text on some business date. It is empty for all else."""
        try:
            return _ANY_RUN.expand(node.name.removeprefix(BARE)) if isinstance(node, exp.Literal) else ""
        except (ParameterPending, UserError):
            return ""

    def span(self, node: exp.Expr) -> Span:
        return span_of(node) or (0, len(self.text))

    def keyword(self, word: str, before: exp.Expr) -> Span:
        """The parser keeps no place for keywords."""
        span = self.span(before)
        found = [match.span() for match in re.finditer(rf"\b{word}\b", self.text[: span[0]], re.IGNORECASE)]
        return found[-1] if found else span

    def quote(self, node: exp.Expr) -> str:
        words = " ".join(self.text[slice(*self.span(node))].split())
        return f"“{words[:_QUOTED_LENGTH]}{'…' * (len(words) > _QUOTED_LENGTH)}”"
