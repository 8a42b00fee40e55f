"""Which field each name in a query stands for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from sqlglot import exp

InputField = tuple[str, str]
# An input's field, an expression under its alias, or the name of one of DuckDB's types.
Definition = InputField | exp.Expr | str


@dataclass(frozen=True, eq=False)
class Output:
    """A field of a table or a query."""

    name: str
    definitions: tuple[Definition, ...] = ()
    """Where its values come from: several places in a union."""
    named_after: InputField | None = None
    """The input's field whose name it bears because no alias came between."""
    passes: InputField | None = None
    """The input's field whose values it has, unchanged."""


@dataclass(frozen=True)
class Source:
    """One table of a FROM clause. Its fields are None where they cannot be told."""

    node: exp.Expr
    fields: Sequence[Output] | None
    join: exp.Join | None = None

    @property
    def is_visible(self) -> bool:
        return not (self.join and self.join.kind in ("SEMI", "ANTI"))


def find(name: str, fields: Iterable[Output] | None) -> Output | None:
    alike = [field for field in fields or () if field.name.casefold() == name.casefold()]
    return next((field for field in alike if field.name == name), alike[0] if alike else None)


def visible_ctes(node: exp.Expr) -> Iterator[exp.CTE]:
    """The nearest first."""
    while parent := node.parent:
        if isinstance(parent, exp.With) and node.index is not None:
            yield from reversed(parent.expressions[: node.index + parent.recursive])
        elif (clause := parent.args.get("with_")) and clause is not node:
            yield from reversed(clause.expressions)
        node = parent


def cte_of(table: exp.Table) -> exp.CTE | None:
    return next((cte for cte in visible_ctes(table) if cte.alias.lower() == table.name.lower()), None)


class Scopes:
    """`describe` gives the fields of the tables that only DuckDB can work out, such as a pivot."""

    def __init__(
        self,
        inputs: Mapping[str, Sequence[str]],
        describe: Callable[[exp.Expr], Sequence[Output] | None] = lambda source: None,
    ) -> None:
        self._inputs = {
            id.lower(): [Output(name, ((id, name),), (id, name), (id, name)) for name in names]
            for id, names in inputs.items()
        }
        self._describe = describe
        self._known: dict[int, tuple[exp.Expr, Sequence[Output] | None]] = {}

    def resolve(self, column: exp.Column) -> Output | None:
        lists = self._reach(column, column.table)
        sorter = column.parent.parent if isinstance(column.parent, exp.Ordered) else None
        if sorter and isinstance(sorter.parent, exp.Query) and not column.table:
            lists = chain([self.fields(sorter.parent)], lists)
        return next(filter(None, (find(column.name, fields) for fields in lists)), None)

    def names_near(self, column: exp.Column) -> list[str]:
        return [field.name for fields in self._reach(column, column.table) for field in fields or ()]

    def sources(self, select: exp.Select) -> list[Source]:
        return [Source(node, self.fields(node), join) for node, join in _tables_of(select)]

    def shared_keys(self, select: exp.Select) -> Iterator[tuple[Source, Output, Source, Output]]:
        """The left and the right field of each key of a join by USING or NATURAL."""
        sources = self.sources(select)
        for at, right in enumerate(sources):
            for field in right.fields or ():
                holders = (left for left in sources[:at] if left.is_visible and find(field.name, left.fields))
                if _is_shared(field.name, right.join) and (left := next(holders, None)):
                    yield left, find(field.name, left.fields) or field, right, field

    def fields(self, node: exp.Expr) -> Sequence[Output] | None:
        if id(node) not in self._known:
            # A table that is defined by itself has no fields to tell.
            self._known[id(node)] = node, None
            fields = self._describe(node) if node.args.get("pivots") else self._unpivoted(node)
            self._known[id(node)] = node, fields
        return self._known[id(node)][1]

    def _unpivoted(self, node: exp.Expr) -> Sequence[Output] | None:
        match node:
            case exp.Table(this=exp.Identifier()):
                cte, name = None if node.db else cte_of(node), ".".join(part.name for part in node.parts)
                fields = self._of_cte(cte, node) if cte else self._inputs.get(name.lower())
            case exp.Subquery() | exp.Lateral(this=exp.Subquery()):
                fields = self.fields(node.this)
            case exp.Select():
                return self._selected(node)
            case exp.SetOperation():
                return _stacked(node, self.fields(node.left), self.fields(node.right))
            case _:
                return self._describe(node)
        return _aliased(fields, node.alias_column_names)

    def _of_cte(self, cte: exp.CTE, table: exp.Table) -> Sequence[Output] | None:
        query = cte.this
        if isinstance(query, exp.SetOperation) and any(part is table for part in query.find_all(exp.Table)):
            query = query.left
        return _aliased(self.fields(query), cte.alias_column_names)

    def _reach(self, column: exp.Expr, table: str = "") -> Iterator[Iterable[Output] | None]:
        """The lists of fields in which DuckDB looks for a name, in its order."""
        node, in_join = column, False
        while parent := node.parent:
            if isinstance(parent, exp.Pivot) and node.arg_key != "this":
                yield self._unpivoted(parent.this or parent.parent or parent)
            elif isinstance(parent, exp.Select) and (in_join or node.arg_key not in ("with_", "from_")):
                for source, _ in _tables_of(parent):
                    if not table or _alias_of(source) == table.lower():
                        yield self.fields(source)
                if not table and not in_join:
                    earlier = parent.expressions[: node.index if node.arg_key == "expressions" else None]
                    yield [Output(term.alias, (term,)) for term in earlier if term.alias]
            # Joins may hang from a table in FROM as well as from the SELECT.
            in_join = isinstance(parent, exp.Join) or (in_join and not isinstance(parent, exp.Select))
            node = parent

    def _selected(self, select: exp.Select) -> list[Output] | None:
        fields = []
        for term in select.expressions:
            if isinstance(term, exp.Star) or (isinstance(term, exp.Column) and term.is_star):
                if (starred := self._starred(select, term)) is None:
                    return None
                fields += starred
            elif term.find(exp.Columns):
                return None
            else:
                fields.append(self._term(term))
        return fields

    def _term(self, term: exp.Expr) -> Output:
        value = term.unalias()
        field = self.resolve(value) if isinstance(value, exp.Column) else None
        if field and value is term:
            return field
        return Output(term.alias_or_name, (term,), passes=field.passes if field else None)

    def _starred(self, select: exp.Select, term: exp.Expr) -> list[Output] | None:
        star, table = (term.this, term.table.lower()) if isinstance(term, exp.Column) else (term, "")
        fields: list[Output] = []
        for source in self.sources(select):
            alias = _alias_of(source.node)
            if not source.is_visible or table not in ("", alias):
                continue
            if source.fields is None:
                return None
            for field in source.fields:
                if _is_shared(field.name, source.join) and (left := find(field.name, fields)):
                    if source.join and source.join.side in ("RIGHT", "FULL"):
                        fields[fields.index(left)] = _merged(left, field)
                elif not any(_names(column, alias, field) for column in star.args.get("except_") or ()):
                    fields.append(self._restarred(star, alias, field))
        return fields

    def _restarred(self, star: exp.Expr, table: str, field: Output) -> Output:
        for term in star.args.get("replace") or ():
            if term.alias.lower() == field.name.lower():
                return Output(field.name, (term,), field.named_after)
        for term in star.args.get("rename") or ():
            if _names(term.this, table, field):
                return replace(field, name=term.alias, named_after=None)
        return field


def _tables_of(select: exp.Select) -> Iterator[tuple[exp.Expr, exp.Join | None]]:
    if clause := select.args.get("from_"):
        yield from _joined(clause.this, None)
    for join in select.args.get("joins") or ():
        yield from _joined(join.this, join)


def _joined(table: exp.Expr, join: exp.Join | None) -> Iterator[tuple[exp.Expr, exp.Join | None]]:
    if isinstance(table, exp.Subquery) and isinstance(table.this, exp.Table) and not table.alias:
        yield from _joined(table.this, join)
    else:
        yield table, join
    for inner in table.args.get("joins") or ():
        yield from _joined(inner.this, inner)


def _alias_of(source: exp.Expr) -> str:
    pivots = source.args.get("pivots")
    return ((pivots and pivots[-1].alias) or source.alias_or_name).lower()


def _is_shared(name: str, join: exp.Join | None) -> bool:
    keys = [key.name.lower() for key in join.args.get("using") or ()] if join else []
    return name.lower() in keys or bool(join and join.method == "NATURAL")


def _names(column: exp.Expr, table: str, field: Output) -> bool:
    return column.name.lower() == field.name.lower() and column.text("table").lower() in ("", table)


def _aliased(fields: Sequence[Output] | None, names: Sequence[str]) -> Sequence[Output] | None:
    if fields is None:
        return None
    renamed = [replace(f, name=name, named_after=None) for f, name in zip(fields, names, strict=False)]
    return [*renamed, *fields[len(names) :]]


def _merged(left: Output, right: Output) -> Output:
    passes = left.passes if left.passes == right.passes else None
    # Terms that are spelled alike are equal, though they read different tables.
    distinct = {id(each): each for each in left.definitions + right.definitions}
    return replace(left, definitions=tuple(distinct.values()), passes=passes)


def _stacked(
    union: exp.SetOperation, left: Sequence[Output] | None, right: Sequence[Output] | None
) -> Sequence[Output] | None:
    if left is None or right is None:
        return None
    if not isinstance(union, exp.Union):
        return left
    if not union.args.get("by_name"):
        return [_merged(*pair) for pair in zip(left, right, strict=False)]
    both = [_merged(field, find(field.name, right) or field) for field in left]
    return both + [field for field in right if not find(field.name, left)]
