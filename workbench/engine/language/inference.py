"""The type that DuckDB gives each part of a tree, found by binding that part alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from sqlglot import exp

from workbench.engine.language.binding import Unbound, describe, sql_of
from workbench.engine.language.calls import call
from workbench.engine.language.ducktypes import NULL, duck_name
from workbench.engine.language.scopes import Definition, Output, Scopes, visible_ctes
from workbench.engine.types import Field

_SETTLED = "duck_type"


class _Untold(Exception):
    """A name in the expression is of no known type."""


class Types:
    """Types are DuckDB's names for them, and "" where there is no telling. `tables` are by linked name."""

    def __init__(self, tables: Mapping[str, Sequence[Field]]) -> None:
        self._tables = {id: {f.name: duck_name(f.type) for f in fields} for id, fields in tables.items()}
        self._defined: dict[int, str] = {}
        self.scopes = Scopes({id: list(types) for id, types in self._tables.items()}, self.describe_source)

    def of(self, node: exp.Expr) -> str:
        try:
            return self.bind(node)
        except Unbound:
            return ""

    def bind(self, node: exp.Expr) -> str:
        """Like `of`, but raises what DuckDB has against the expression."""
        if type := node.meta_get(_SETTLED):
            return type
        match node:
            case exp.Paren() | exp.Alias():
                return self.bind(node.this)
            case exp.Column():
                return self.of_field(self.scopes.resolve(node))
            case exp.Query():
                return self.of_field(next(iter(self.scopes.fields(node) or ()), None))
            case exp.Literal() if node.is_string:
                return "VARCHAR"
            case exp.Literal() if node.name.isdecimal() and len(node.name) < 10:
                return "INTEGER"
        with suppress(_Untold):
            detached = self._detached(node)
            return _type_of(sql_of(detached), *sorted({part.name for part in detached.find_all(exp.Column)}))
        return ""

    def settle(self, node: exp.Expr) -> None:
        """Notes the type of rewritten arithmetic, so that a long sum is not bound anew for each term."""
        is_arithmetic = isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div)
        if is_arithmetic and node.find(exp.Column) and (type := self.of(node)):
            node.meta[_SETTLED] = type

    def assume(self, node: exp.Expr, type: str) -> None:
        """Gives a part its type, for one who has resolved its names. "" takes back any that it had."""
        node.meta[_SETTLED] = type

    def of_field(self, field: Output | None) -> str:
        types = sorted({self._of_definition(definition) for definition in field.definitions} if field else ())
        if len(types) < 2 or not all(types):
            return types[0] if types else ""
        try:
            return _type_of(sql_of(call("coalesce", *map(_stand_in, types))), *types)
        except Unbound:
            return ""

    def describe(self, query: exp.Expr) -> list[tuple[str, str]]:
        """Binds a whole query, over tables with no data."""
        query = query.copy()
        for table in list(query.find_all(exp.Table)):
            if table.name in self._tables:
                nulls = exp.Select(expressions=[_null(type) for type in self._tables[table.name].values()])
                table.replace(exp.Subquery(**{**table.args, "this": nulls}))
        return describe(sql_of(query, copy=False))

    def _of_definition(self, definition: Definition) -> str:
        if isinstance(definition, str):
            return definition
        if isinstance(definition, tuple):
            return self._tables[definition[0]][definition[1]]
        if id(definition) not in self._defined:
            self._defined[id(definition)] = ""
            self._defined[id(definition)] = self.of(definition)
        return self._defined[id(definition)]

    def _detached(self, node: exp.Expr) -> exp.Expr:
        """A copy in which a column named after its type stands for each field and subquery."""
        if _tests_subquery(node):
            return exp.true()
        if _is_operand(node):
            if not (type := self.of(node)):
                raise _Untold
            return _stand_in(type)
        if isinstance(node, exp.Window):
            return exp.Window(this=self._detached(node.this), over="OVER")
        return node.__class__(**{key: self._detached_argument(value) for key, value in node.args.items()})

    def _detached_argument(self, value: object) -> object:
        if isinstance(value, list):
            return list(map(self._detached_argument, value))
        return self._detached(value) if isinstance(value, exp.Expr) else value

    def describe_source(self, source: exp.Expr) -> list[Output] | None:
        table = source.copy()
        table.set("joins", None)
        if isinstance(table, exp.Pivot | exp.Select | exp.SetOperation):
            table = exp.Subquery(this=table)
        query = exp.Select(expressions=[exp.Star()], from_=exp.From(this=table))
        if ctes := [cte.copy() for cte in visible_ctes(source)]:
            query.set("with_", exp.With(expressions=ctes[::-1], recursive=True))
        try:
            return [Output(name, (type,)) for name, type in self.describe(query)]
        except Unbound:
            return None


def _tests_subquery(node: exp.Expr) -> bool:
    is_quantified = isinstance(node.args.get("expression"), exp.Any | exp.All)
    return is_quantified or isinstance(node, exp.Exists) or bool(node.args.get("query"))


def _is_operand(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column | exp.Query) or bool(node.meta_get(_SETTLED))


def _stand_in(type: str) -> exp.Expr:
    return exp.column(type, quoted=True)


def _null(type: str) -> exp.Expr:
    return exp.Null() if type == NULL else exp.Cast(this=exp.Null(), to=exp.Var(this=type))


@lru_cache(maxsize=4096)
def _type_of(expression: str, *operand_types: str) -> str:
    # `expression` was printed from a tree. Grouping by every column lets it mix them with aggregates.
    query = exp.Select(expressions=[exp.Var(this=expression)])
    if operand_types:
        row = exp.Select(expressions=[_null(type).as_(type, quoted=True) for type in operand_types])
        query.from_(row.subquery(copy=False), copy=False).group_by(*map(_stand_in, operand_types), copy=False)
    return describe(sql_of(query, copy=False))[0][1]
