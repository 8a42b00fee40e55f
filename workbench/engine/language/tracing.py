"""Which of its inputs' columns flow into each column of a query.

SQLGlot's own lineage matches UNION BY NAME by position, and counts FILTER and the right side of EXCEPT.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, takewhile

from sqlglot import exp

from workbench.engine.expressions import Column
from workbench.engine.language.calls import called
from workbench.engine.language.expanding import expand_columns
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.sorting import BREAKS_TIES
from workbench.engine.language.scopes import Definition, InputField, Output, Scopes, cte_of, find
from workbench.engine.plan import Sql, sql_table
from workbench.engine.types import Field


def operands_of(query: Sql) -> list[set[Column]]:
    tables = {
        sql_table(at): {f"a{position}": column for position, column in enumerate(input.columns)}
        for at, input in enumerate(query.inputs)
    }
    fields = {id: [Field(name, column.type) for name, column in each.items()] for id, each in tables.items()}
    tracer = _Tracer(fields)
    tree = expand_columns(query.tree, tracer.types)
    # In this order, a long chain of them is no deep recursion.
    for cte in tree.find_all(exp.CTE, bfs=False):
        tracer.fields(cte.this)
    outputs = tracer.fields(tree)
    if outputs is None or len(outputs) != len(query.columns):
        outputs = [Output("", tuple(tree.find_all(exp.Table)))] * len(query.columns)
    return [{tables[id][name] for id, name in tracer.origins(output)} for output in outputs]


class _Tracer(Scopes):
    """Where it cannot tell which fields of a table flow on, it names them all."""

    def __init__(self, tables: dict[str, list[Field]]) -> None:
        super().__init__({id: [field.name for field in each] for id, each in tables.items()}, self._generated)
        self.types = Types(tables)
        self._parts: dict[int, list[Definition]] = {}
        self._outer_keys: dict[int, list[tuple[str, Output]]] = {}

    def origins(self, output: Output) -> Iterator[InputField]:
        pending, seen = list(output.definitions), set()
        while pending:
            definition = pending.pop()
            if isinstance(definition, tuple):
                yield definition
            elif isinstance(definition, exp.Expr) and (key := id(definition)) not in seen:
                seen.add(key)
                if key not in self._parts:
                    self._parts[key] = list(self._made_of(definition))
                pending += self._parts[key]

    def _made_of(self, node: exp.Expr) -> Iterable[Definition]:
        match node:
            case exp.Exists():
                return ()
            case exp.Ordered() if node.meta_get(BREAKS_TIES):
                return ()
            case exp.Anonymous() if called(node) == "count" and any(e.is_star for e in node.expressions):
                return ()
            case exp.Filter():
                return [node.this]
            case exp.Column():
                return self._named(node)
            case exp.PositionalColumn() if node.parent_select:
                fields = [f for source in self.sources(node.parent_select) for f in source.fields or ()]
                return _definitions(fields[int(node.name) - 1 : int(node.name)])
            case exp.Query() | exp.Table(this=exp.Identifier()):
                return self._whole(node)
        return (part for part in node.iter_expressions() if part.arg_key != "joins")

    def _whole(self, source: exp.Expr) -> Iterable[Definition]:
        if (fields := self.fields(source)) is not None:
            return _definitions(fields)
        if isinstance(source, exp.Table) and (cte := cte_of(source)):
            return [cte.this]
        return source.iter_expressions()

    def _named(self, column: exp.Column) -> Iterable[Definition]:
        if field := self.resolve(column):
            return field.definitions
        # What is left is a part of a struct, a whole row, or a field of a table that cannot be described.
        for name in column.parts[:-1]:
            for fields in self._reach(column):
                if field := find(name.name, fields):
                    return field.definitions
        sources = self.sources(column.parent_select) if column.parent_select else []
        first = column.parts[0].name.lower()
        named = [source.node for source in sources if source.node.alias_or_name.lower() == first]
        return named or [source.node for source in sources if source.fields is None]

    def resolve(self, column: exp.Column) -> Output | None:
        field, select = super().resolve(column), column.parent_select
        return self._as_joined(select, field) if field and select and not column.table else field

    def _starred(self, select: exp.Select, term: exp.Expr) -> list[Output] | None:
        fields = super()._starred(select, term)
        if fields is None or not isinstance(term, exp.Star):
            return fields
        replaced = {each.alias.lower() for each in term.args.get("replace") or ()}
        return [each if each.name.lower() in replaced else self._as_joined(select, each) for each in fields]

    def _as_joined(self, select: exp.Select, field: Output) -> Output:
        """A key of USING has the values of the side whose rows are all kept."""
        if id(select) not in self._outer_keys:
            joins = (join for join in select.find_all(exp.Join) if join.parent_select is select)
            sides = {id(join): join.side for join in joins if join.side in ("RIGHT", "FULL")}
            keys = self.shared_keys(select) if sides else ()
            found = [(sides[id(right.join)], key) for _, _, right, key in keys if id(right.join) in sides]
            self._outer_keys[id(select)] = found
        for side, key in self._outer_keys[id(select)]:
            if find(field.name, [key]):
                left = field.definitions if side == "FULL" else ()
                field = replace(field, definitions=left + key.definitions)
        return field

    def _unpivoted(self, node: exp.Expr) -> Sequence[Output] | None:
        """A join in brackets has the fields of all its tables."""
        joins = node.this.args.get("joins") if isinstance(node.this, exp.Table) else None
        joined = [field for join in joins or () for field in self.fields(join.this) or ()]
        fields = super()._unpivoted(node)
        return fields and [*fields, *(field for field in joined if not find(field.name, fields))]

    def _of_cte(self, cte: exp.CTE, table: exp.Table) -> Sequence[Output] | None:
        """A recursive one reads what its own later rounds give, too."""
        fields, query = super()._of_cte(cte, table), cte.this
        recurs = isinstance(query, exp.Union) and table.find_ancestor(exp.CTE) is cte
        if not (fields and recurs and len(terms := query.right.selects) == len(fields)):
            return fields
        return [replace(f, definitions=(*f.definitions, term)) for f, term in zip(fields, terms, strict=True)]

    def _generated(self, source: exp.Expr) -> Sequence[Output] | None:
        """The fields of a pivot, of VALUES, or of a function such as unnest."""
        if isinstance(source, exp.Values) and not source.args.get("pivots"):
            columns = zip(*(row.expressions for row in source.expressions), strict=False)
            given = dict(enumerate(source.alias_column_names))
            return [Output(given.get(at, f"col{at}"), terms) for at, terms in enumerate(columns)]
        described = self.types.describe_source(source)
        names = [field.name for field in described] if described else source.alias_column_names
        if isinstance(source, exp.Pivot):
            return _pivoted([source], self.fields(source.this) or (), names) or None
        if pivots := source.args.get("pivots"):
            return _pivoted(pivots, self._unpivoted(source) or (), names) or None
        return [Output(name, tuple(source.iter_expressions())) for name in names] or None


def _pivoted(pivots: list[exp.Pivot], fields: Sequence[Output], names: list[str]) -> list[Output]:
    """The fields that it leaves alone come first."""
    pivot = pivots[-1]
    if len(pivots) > 1 or pivot.alias_column_names:
        return [Output(name, _definitions(fields)) for name in names]
    kept = [field for field in takewhile(bool, (find(name, fields) for name in names)) if field]
    made = names[len(kept) :]
    if pivot.args.get("unpivot"):
        values = _definitions(field for field in fields if field not in kept)
        return kept + [Output(name, values if at else ()) for at, name in enumerate(made)]
    measures = pivot.args.get("using") or (pivot.expressions if pivot.fields else [exp.Null()])
    return kept + [Output(name, (measure,)) for name, measure in zip(made, cycle(measures))]


def _definitions(fields: Iterable[Output]) -> tuple[Definition, ...]:
    return tuple(definition for field in fields for definition in field.definitions)
