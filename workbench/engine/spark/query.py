"""A plan as one Spark SELECT, with a common table expression for each step."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from sqlglot import exp

from workbench.engine.expressions import Column
from workbench.engine.language.ducktypes import duck_name
from workbench.engine.language.passes.sorting import IN_ORDER
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Join,
    Limit,
    Plan,
    Project,
    Scan,
    Sort,
    SortKey,
    Sql,
    Union,
    Window,
    Windowed,
    key_type,
    sql_table,
)
from workbench.engine.spark.dialect import aliased, call, derived, fill, joined, selected
from workbench.engine.spark.language.casts import checked, convert
from workbench.engine.spark.language.names import Rows, Slot
from workbench.engine.spark.language.queries import Queries
from workbench.engine.spark.language.terms import Term
from workbench.engine.spark.measures import measured, windowed
from workbench.engine.spark.ordering import Key, Keys, carried, limited, order_by, over, received
from workbench.engine.spark.scalars import scalar
from workbench.engine.spark.scanning import View, scanned
from workbench.engine.sql.terms import cast, named, reference, try_cast
from workbench.engine.trees import bottom_up, chain, formulas_of, inputs_of

_Step = tuple[exp.Select, Keys]


class Query:
    """Its columns have `names`. Its rows are sorted by `first`, and then are in the plan's order."""

    def __init__(self, plan: Plan, view: View, names: Sequence[str], first: Sequence[Column] = ()) -> None:
        self._view, self._steps = view, list[exp.CTE]()
        self._made: dict[Plan, tuple[str, Keys]] = {}
        nodes, self._in_order = bottom_up(plan), {plan}
        for node in reversed(nodes):
            self._in_order.update(self._needed_in_order(node))
        for node in nodes:
            select, keys = self._select(node)
            keys = keys if node in self._in_order else ()
            select.set("expressions", [*select.expressions, *carried(keys)])
            self._made[node] = self._step(select), received(keys)
        terms = (
            aliased(cast(reference(c), c.type), name) for c, name in zip(plan.columns, names, strict=True)
        )
        self.tree = selected(terms, self._table(plan))
        self.tree.set("order", order_by([*_keys(map(SortKey, first)), *self._order(plan)]))
        self.tree.set("with_", exp.With(expressions=self._steps))

    def _needed_in_order(self, node: Plan) -> Sequence[Plan]:
        if isinstance(node, Sql):
            marked = {table.name for table in node.tree.find_all(exp.Table) if table.meta.get(IN_ORDER)}
            return [input for at, input in enumerate(node.inputs) if sql_table(at) in marked]
        passes_on = node in self._in_order and isinstance(node, Filter | Project | Union)
        return inputs_of(node) if passes_on or isinstance(node, Limit | Window) else ()

    def _step(self, select: exp.Expr) -> str:
        name = f"step{len(self._steps)}"
        self._steps.append(exp.CTE(this=select, alias=exp.TableAlias(this=exp.to_identifier(name))))
        return name

    def _table(self, plan: Plan, alias: str | None = None) -> exp.Expr:
        return exp.table_(self._made[plan][0], alias=alias)

    def _fenced(self, plan: Plan) -> exp.Expr:
        """Spark moves nothing past this test, so no formula fails on, and quotes, a row that was left out."""
        if isinstance(plan, Scan):
            return self._table(plan)
        rows = selected([exp.Star()], self._table(plan))
        return derived(rows.where(fill("spark_partition_id() >= 0"), copy=False))

    def _input_of(self, step: Filter | Project) -> exp.Expr:
        return self._fenced(step.input) if formulas_of(step) else self._table(step.input)

    def _order(self, plan: Plan) -> Keys:
        return self._made[plan][1]

    def _rows_of(self, plan: Plan) -> exp.Select:
        return selected(map(reference, plan.columns), self._table(plan))

    def _select(self, plan: Plan) -> _Step:
        match plan:
            case Scan():
                select, position = scanned(plan, self._view, plan in self._in_order)
                return select, [Key(position)] if position else ()
            case Filter():
                select = selected(map(reference, plan.columns), self._input_of(plan))
                return select.where(scalar(plan.predicate), copy=False), self._order(plan.input)
            case Project():
                terms = (named(scalar(term), column) for column, term in plan.outputs)
                return selected(terms, self._input_of(plan)), self._order(plan.input)
            case Join():
                return self._join(plan), ()
            case Aggregate():
                terms = (named(measured(measure), measure.output) for measure in plan.measures)
                every = [*map(reference, plan.keys), *terms] or [aliased(fill("count(1)"), "nothing")]
                select = selected(every, self._table(plan.input))
                return select.group_by(*map(reference, plan.keys), copy=False), ()
            case Sort():
                return self._rows_of(plan.input), _keys(plan.total_order)
            case Limit():
                keys = self._order(plan.input)
                return limited(self._rows_of(plan.input), keys, plan.count, plan.offset), keys
            case Union():
                return self._union(plan)
            case Window():
                return self._window(plan)
            case Sql():
                return self._user_query(plan)
        raise TypeError(f"{type(plan).__name__} has rows in the worker, which Spark cannot read.")

    def _join(self, join: Join) -> exp.Select:
        def key(column: Column, table: str, other: Column) -> exp.Expr:
            return try_cast(reference(column, table), key_type(column.type, other.type))

        tests = (exp.EQ(this=key(a, "l", b), expression=key(b, "r", a)) for a, b in join.keys)
        how = {"kind" if join.how in ("inner", "semi", "anti") else "side": join.how.upper()}
        right = exp.Join(this=self._table(join.right, "r"), on=joined(exp.And, tests, exp.true()), **how)
        left = set(join.left.columns)
        terms = (reference(column, "l" if column in left else "r") for column in join.columns)
        return selected(terms, self._table(join.left, "l")).join(right, copy=False)

    def _union(self, union: Union) -> _Step:
        """In the order of its branches, and then of each one's own keys, which are NULL in the others."""
        orders = [self._order(input) if union in self._in_order else () for input in union.inputs]
        keys = [Key(exp.Null()), *(key for order in orders for key in order)]
        branches: list[exp.Expr] = []
        for at, input in enumerate(union.inputs):
            own = [key if n == at else Key(exp.Null()) for n, order in enumerate(orders) for key in order]
            terms = [named(reference(a), b) for a, b in zip(input.columns, union.columns, strict=True)]
            branches.append(selected([*terms, *carried([Key(exp.convert(at)), *own])], self._table(input)))
        stacked = reduce(lambda left, right: exp.Union(this=left, expression=right, distinct=False), branches)
        return selected(map(reference, union.columns), derived(stacked)), received(keys)

    def _window(self, window: Window) -> _Step:
        partition, given = list(map(reference, window.partition)), self._order(window.input)
        ties = _keys(map(SortKey, window.input.columns)) if window.order or not given else []
        keys = [*_keys(window.order), *ties, *given] or [Key(exp.true())]

        def computed(each: Windowed) -> exp.Expr:
            if each.is_rank and not window.order:  # No rows are tied, however alike they are.
                each = replace(each, function="row_number")
            return windowed(each, partition, _keys(window.order) if each.is_rank else keys)

        terms = (named(computed(each), each.output) for each in window.outputs)
        select = self._rows_of(window.input).select(*terms, copy=False)
        # Rows that a sort left tied were alike, but now differ.
        return select, [*given, Key(over(call("row_number"), partition, keys))] if given else ()

    def _user_query(self, plan: Sql) -> _Step:
        def rows_of(input: Plan) -> Rows:
            columns = enumerate(input.columns)
            slots = [Slot(f"a{at}", Term(reference(each), duck_name(each.type))) for at, each in columns]
            table = self._table(input) if has_all_rows(input) else self._fenced(input)
            return Rows.of(slots, table, self._order(input))

        inputs = {sql_table(at): rows_of(input) for at, input in enumerate(plan.inputs)}
        rows = Queries(inputs).rows(plan.tree.copy())
        pairs = zip(rows.slots("result"), plan.columns, strict=True)
        terms = (named(checked(convert(slot.term, c.type), c.type), c) for slot, c in pairs)
        return selected(terms, derived(rows.query, "result")), received(rows.order, "result")


def has_all_rows(plan: Plan) -> bool:
    return isinstance(chain(plan, Project)[1], Scan)


def _keys(keys: Iterable[SortKey]) -> list[Key]:
    return [Key(reference(key.column), key.descending) for key in keys]
