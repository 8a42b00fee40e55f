"""A user's query as Spark SQL, with its stars, aliases and positions spelled out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from sqlglot import exp

from workbench.engine.language.calls import is_aggregate
from workbench.engine.language.passes.sorting import is_ordered, reads_in_order
from workbench.engine.language.scopes import cte_of
from workbench.engine.spark.dialect import call, derived, fill, joined, values
from workbench.engine.spark.language.casts import convert
from workbench.engine.spark.language.expressions import key_of
from workbench.engine.spark.language.logic import alike
from workbench.engine.spark.language.names import Names, Rows, Slot, find
from workbench.engine.spark.language.terms import Term, Unsupported, allow, common_type, type_for
from workbench.engine.spark.ordering import Key, Keys, limited, over, received
from workbench.engine.types import BOOLEAN
from workbench.engine.words import gettext

_MODIFIERS = ("with_", "order", "limit", "offset")
_CLAUSES = ("expressions", "distinct", "from_", "joins", "where", "group", "having", "qualify", "windows")


class Queries:
    def __init__(self, inputs: Mapping[str, Rows]) -> None:
        self._inputs, self._numbers = inputs, count()

    def rows(self, node: exp.Expr, outer: Names | None = None) -> Rows:
        try:
            if any(isinstance(each, exp.With) and each.recursive for each in node.iter_expressions()):
                raise Unsupported("WITH RECURSIVE")
            match node:
                case exp.Select():
                    return self._select(node, outer)
                case exp.SetOperation():
                    return self._modified(node, self._combined(node, outer))
                case exp.Subquery() if isinstance(node.this, exp.Query | exp.Values):
                    allow(node, "this", "alias", *_MODIFIERS)
                    return self._modified(node, self.rows(node.this, outer))
                case exp.Values():
                    return self._values(node)
                case exp.Table(this=exp.Identifier()):
                    allow(node, "this", "alias")
                    cte = cte_of(node)
                    return (
                        self.rows(cte.this).renamed(cte.alias_column_names)
                        if cte
                        else self._inputs[node.name]
                    )
                case exp.Table():
                    raise Unsupported().at(node.this)
            raise Unsupported
        except Unsupported as unsupported:
            raise unsupported.at(node) from None

    def _source(self, rows: Rows, table: str = "") -> tuple[exp.Expr, list[Slot], Keys]:
        alias = f"s{next(self._numbers)}"
        return derived(rows.query.copy(), alias), rows.slots(alias, table), received(rows.order, alias)

    def _table(self, node: exp.Expr, outer: Names | None) -> tuple[exp.Expr, list[Slot], Keys]:
        return self._source(self.rows(node, outer).renamed(node.alias_column_names), node.alias_or_name)

    def _values(self, node: exp.Values) -> Rows:
        term = Names(exp.Select(), None, self.rows).translator.term
        cells = [[term(cell) for cell in row.expressions] for row in node.expressions]
        types = [common_type(column) for column in zip(*cells, strict=True)]
        typed = ([_as(cell, type) for cell, type in zip(row, types, strict=True)] for row in cells)
        listed = Rows(exp.Null(), [f"col{at}" for at in range(len(types))], types)
        numbered = ([*row, exp.convert(at)] for at, row in enumerate(typed))
        table = values(numbered, "listed", [*(f"f{at}" for at in range(len(types))), "place"])
        return Rows.of(listed.slots("listed"), table, [Key(exp.column("place", "listed"))])

    def _combined(self, node: exp.SetOperation, outer: Names | None) -> Rows:
        allow(node, "this", "expression", "distinct", *_MODIFIERS)
        sides = [self._source(self.rows(side, outer)) for side in (node.left, node.right)]
        pairs = zip(*(slots for _, slots, _ in sides), strict=True)
        types = [common_type(slot.term for slot in pair) for pair in pairs]
        left, right = (
            Rows.of(
                [Slot(s.name, Term(_as(s.term, t), t)) for s, t in zip(slots, types, strict=True)], source
            )
            for source, slots, _ in sides
        )
        query = type(node)(this=left.query, expression=right.query, distinct=bool(node.args.get("distinct")))
        return replace(left, query=query)

    def _modified(self, node: exp.Expr, rows: Rows) -> Rows:
        """With the ORDER BY and LIMIT of a node that is no SELECT."""
        if not node.args.get("order"):
            return self._limited(node, rows)
        names = Names(exp.Select(), None, self.rows)
        source, names.bare, _ = self._source(rows)
        return self._limited(node, Rows.of(names.bare, source, _order(node, names.bare, names)))

    def _limited(self, node: exp.Expr, rows: Rows) -> Rows:
        most, skipped = (_count(node.args.get(clause)) for clause in ("limit", "offset"))
        if most is None and not skipped:
            return rows
        source, slots, keys = self._source(rows)
        kept = Rows.of(slots, source, keys)
        assert isinstance(kept.query, exp.Select)
        return replace(kept, query=limited(kept.query, keys, most, skipped or 0))

    def _select(self, node: exp.Select, outer: Names | None) -> Rows:
        allow(node, *_CLAUSES, *_MODIFIERS)
        names, source = Names(node, outer, self.rows), None
        if clause := node.args.get("from_"):
            source, slots, keys = self._table(clause.this, outer)
            names.bare, names.qualified, names.order = (
                slots,
                list(slots),
                keys if reads_in_order(node) else (),
            )
        joins = [self._join(join, names) for join in node.args.get("joins") or ()]
        chosen = list(names.selected())
        slots = [slot for slot, _ in chosen]
        names.group_keys = _group_keys(node, chosen, names)
        keys = (
            _order(node, slots, names) if node.args.get("order") else names.order if is_ordered(node) else ()
        )
        distinct = node.args.get("distinct")
        on = distinct and distinct.args.get("on")
        extra = [Slot("", _meant(each, slots, names)) for each in on.expressions] if on else []
        if qualify := node.args.get("qualify"):
            extra.append(Slot("", Term(_test(qualify.this, names), "BOOLEAN")))
        rows = Rows.of([*slots, *extra], source, keys)
        rows.query.set("joins", joins)
        if names.group_keys:
            rows.query.set("group", exp.Group(expressions=[key.copy() for key in names.group_keys]))
        for name, kind in (("where", exp.Where), ("having", exp.Having)):
            if clause := node.args.get(name):
                rows.query.set(name, kind(this=_test(clause.this, names)))
        if qualify:
            rows = self._where_last(rows)
        if on:
            rows = self._first_of_each(rows, len(slots))
        elif distinct:
            if any(key.tree not in [slot.term.tree for slot in slots] for key in keys):
                raise Unsupported(gettext("DISTINCT with an order by what it does not select"))
            rows.query.set("distinct", exp.Distinct())
        return self._limited(node, rows)

    def _where_last(self, rows: Rows) -> Rows:
        """Those for which the last column is true, without it."""
        source, [*slots, test], keys = self._source(rows)
        kept = Rows.of(slots, source, keys)
        kept.query.set("where", exp.Where(this=test.term.tree))
        return kept

    def _first_of_each(self, rows: Rows, width: int) -> Rows:
        source, slots, keys = self._source(rows)
        place = over(call("row_number"), [slot.term.tree for slot in slots[width:]], keys)
        is_first = Slot("", Term(fill("place = 1", place=place), "BOOLEAN"))
        return self._where_last(Rows.of([*slots[:width], is_first], source, keys))

    def _join(self, join: exp.Join, names: Names) -> exp.Join:
        allow(join, "this", "on", "side", "kind", "using", "method")
        if join.method not in ("", "NATURAL"):
            raise Unsupported(f"{join.method} JOIN")
        # Such a join is of the tables since the comma alone. Spark's would be of all before it.
        if (join.side in ("RIGHT", "FULL") or join.method or join.args.get("using")) and _follows_comma(join):
            raise Unsupported(
                gettext("A comma before a RIGHT, FULL, NATURAL or USING join"),
                gettext("Write CROSS JOIN, or put the join in a subquery."),
            )
        source, slots, _ = self._table(join.this, names.outer)
        before, tests = (list(names.bare), list(names.qualified)), []
        using = [key.name for key in join.args.get("using") or ()]
        names.qualified += slots
        for name in [each.name for each in slots if find(each.name, names.bare)] if join.method else using:
            left, right = find(name, names.bare), find(name, slots)
            assert left
            assert right
            tests.append(fill("a = b", **dict(zip("ab", alike([left.term, right.term]), strict=True))))
            names.bare[names.bare.index(left)] = replace(left, term=_shared(left.term, right.term, join.side))
            slots = [slot for slot in slots if slot is not right]
        names.bare += slots
        if on := join.args.get("on"):
            tests.append(_test(on, names))
        if join.kind in ("SEMI", "ANTI"):
            names.bare, names.qualified = before
        test = joined(exp.And, tests, exp.true()) if tests else None
        return exp.Join(this=source, on=test, side=join.side, kind=join.kind)


def _follows_comma(join: exp.Join) -> bool:
    assert join.parent
    earlier = join.parent.args["joins"][: join.index]
    return any(not any(map(each.args.get, ("on", "using", "side", "kind", "method"))) for each in earlier)


def _as(term: Term, duck_type: str) -> exp.Expr:
    return convert(term, type_for(duck_type))


def _test(node: exp.Expr, names: Names) -> exp.Expr:
    return convert(names.translator.term(node), BOOLEAN)


def _shared(left: Term, right: Term, side: str) -> Term:
    if side != "FULL":
        return right if side == "RIGHT" else left
    type = common_type([left, right])
    return Term(call("coalesce", _as(left, type), _as(right, type)), type)


def _count(clause: exp.Expr | None) -> int | None:
    if clause is None:
        return None
    allow(clause, "expression")
    if not clause.expression.unnest().is_int:
        raise Unsupported(gettext("A LIMIT or OFFSET that is not a plain number"))
    return int(clause.expression.unnest().to_py())


def _meant(node: exp.Expr, slots: Sequence[Slot], names: Names) -> Term:
    """A position or a bare name is first of all one of the results."""
    if (node := node.unnest()).is_int:
        return slots[int(node.to_py()) - 1].term
    slot = find(node.name, slots) if isinstance(node, exp.Column) and not node.table else None
    return slot.term if slot else names.translator.term(node)


def _order(node: exp.Expr, slots: Sequence[Slot], names: Names) -> list[Key]:
    terms = node.args["order"].expressions
    if isinstance(terms[0].this, exp.Var):
        return [key_of(terms[0], slot.term) for slot in slots]
    return [key_of(each, _meant(each.this, slots, names)) for each in terms]


def _group_keys(
    node: exp.Select, chosen: Sequence[tuple[Slot, exp.Expr | None]], names: Names
) -> list[exp.Expr]:
    if not (group := node.args.get("group")):
        return []
    allow(group, "expressions", "all")
    if group.args.get("all"):
        plain = (slot.term.tree for slot, term in chosen if not (term and _folds(term)))
        return [tree for tree in plain if tree.find(exp.Column)]
    return [
        (chosen[int(key.to_py()) - 1][0].term if key.is_int else names.translator.term(key)).tree
        for key in (each.unnest() if isinstance(each, exp.Paren) else each for each in group.expressions)
    ]


def _folds(term: exp.Expr) -> bool:
    return any(isinstance(each, exp.Window) or is_aggregate(each) for each in term.walk())
