"""A plan as one SELECT, with a common table expression for each step. It holds no text that a user wrote."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from sqlglot import exp

from workbench.engine.expressions import Column
from workbench.engine.plan import (
    Aggregate,
    Feed,
    Filter,
    Function,
    Join,
    Limit,
    Measure,
    Plan,
    Project,
    Scan,
    Sort,
    Window,
    Windowed,
    key_type,
)
from workbench.engine.sql.scalars import all_of, scalar
from workbench.engine.sql.terms import Parameters, cast, named, ordered, reference, try_cast, when, within
from workbench.engine.sql.windows import POSITION, navigation, over
from workbench.engine.types import FLOAT, TEXT, Kind, Type

_JOINS = {
    "inner": {},
    "left": {"side": "LEFT"},
    "right": {"side": "RIGHT"},
    "full": {"side": "FULL"},
    "semi": {"kind": "SEMI"},
    "anti": {"kind": "ANTI"},
}


class Query(ABC):
    """A subclass supplies what SQL engines do not share: reading files, and adding up exactly."""

    def __init__(self, plan: Plan) -> None:
        self.parameters = Parameters()
        self.feeds: dict[str, Feed] = {}
        """By the name of the table that the query reads each from."""
        self._steps: list[exp.CTE] = []
        self.tree = self._select(plan)
        if self._steps:
            self.tree.set("with_", exp.With(expressions=self._steps))

    @abstractmethod
    def files(self, paths: list[str]) -> exp.Expr:
        """A table of the files' rows, in order."""

    @abstractmethod
    def total(self, measure: Measure, values: exp.Expr, window: exp.Window | None = None) -> exp.Expr:
        """The sum or the average of `values`, in the measure's type."""

    def _select(self, plan: Plan) -> exp.Select:
        match plan:
            case Scan():
                return self._scan(plan)
            case Filter():
                return self._rows_of(plan.input).where(scalar(plan.predicate, self.parameters), copy=False)
            case Project():
                terms = (named(scalar(term, self.parameters), column) for column, term in plan.outputs)
                return _select_from(terms, self._subquery(plan.input))
            case Join():
                return self._join(plan)
            case Aggregate():
                return self._aggregate(plan)
            case Sort():
                return self._rows_of(plan.input).order_by(*map(ordered, plan.total_order), copy=False)
            case Limit():
                # ORDER BY and LIMIT in one SELECT let the engine keep only the top rows.
                rows = self._select(plan.input) if isinstance(plan.input, Sort) else self._rows_of(plan.input)
                return rows.limit(plan.count, copy=False).offset(plan.offset, copy=False)
            case Window():
                return self._window(plan)
            case Feed():
                self.feeds[name := f"feed{len(self.feeds)}"] = plan
                return _select_from(map(reference, plan.columns), exp.table_(name))
        raise TypeError(f"{type(plan).__name__} has no SQL.")

    def _subquery(self, plan: Plan, alias: str = "input") -> exp.Expr:
        return self._step(self._select(plan), alias)

    def _step(self, select: exp.Select, alias: str = "input") -> exp.Expr:
        name = exp.to_identifier(f"step{len(self._steps)}")
        self._steps.append(exp.CTE(this=select, alias=exp.TableAlias(this=name), materialized=False))
        return exp.table_(name.copy(), alias=alias)

    def _rows_of(self, plan: Plan) -> exp.Select:
        return _select_from(map(reference, plan.columns), self._subquery(plan))

    def _scan(self, scan: Scan) -> exp.Select:
        if not scan.files:
            nulls = [named(cast(exp.Null(), column.type), column) for column in scan.columns]
            return exp.Select(expressions=nulls or [exp.true()], where=exp.Where(this=exp.false()))
        terms = (named(cast(exp.column(name), column.type), column) for column, name in scan.reads)
        return _select_from(terms, self.files([file.path for file in scan.files]))

    def _join(self, join: Join) -> exp.Select:
        on = all_of([_keys_equal(left, right) for left, right in join.keys])
        left = set(join.left.columns)
        terms = (reference(column, "l" if column in left else "r") for column in join.columns)
        right = exp.Join(this=self._subquery(join.right, "r"), on=on, **_JOINS[join.how])
        return _select_from(terms, self._subquery(join.left, "l")).join(right, copy=False)

    def _aggregate(self, aggregate: Aggregate) -> exp.Select:
        measures = [named(self._measure(measure), measure.output) for measure in aggregate.measures]
        terms = [*map(reference, aggregate.keys), *measures] or [exp.Count(this=exp.Star())]
        select = _select_from(terms, self._subquery(aggregate.input))
        return select.group_by(*map(reference, aggregate.keys), copy=False)

    def _measure(self, measure: Measure) -> exp.Expr:
        values = reference(measure.operand) if measure.operand else exp.Literal.number(1)
        if measure.where:
            # DuckDB takes a fifth less time over this than over FILTER.
            values = when(scalar(measure.where, self.parameters), values)
        match measure.function:
            case Function.COUNT:
                return exp.Count(this=values)
            case Function.COUNT_DISTINCT:
                return exp.Count(this=exp.Distinct(expressions=[values]))
            case Function.MIN:
                return exp.Min(this=values)
            case Function.MAX:
                return exp.Max(this=values)
            case Function.SUM | Function.AVG:
                return self.total(measure, values)
            case Function.MEDIAN:
                return exp.Median(this=cast(values, FLOAT))
            case Function.CONCAT:
                in_order = exp.Order(this=values, expressions=[exp.Ordered(this=values.copy())])
                return exp.GroupConcat(this=in_order, separator=self.parameters.text(measure.separator))

    def _window(self, window: Window) -> exp.Select:
        position = named(exp.Window(this=exp.RowNumber()), POSITION)
        numbered = self._step(self._rows_of(window.input).select(position, copy=False))
        terms = [named(self._windowed(window, windowed), windowed.output) for windowed in window.outputs]
        select = _select_from([*map(reference, window.input.columns), *terms], numbered)
        return select.order_by(reference(POSITION), copy=False)

    def _windowed(self, window: Window, windowed: Windowed) -> exp.Expr:
        frame = over(window, windowed)
        if windowed.function != "running_sum":
            return within(navigation(windowed), frame)
        assert windowed.operand
        measure = Measure(windowed.output, Function.SUM, windowed.operand)
        return self.total(measure, reference(windowed.operand), frame)


def _select_from(terms: Iterable[exp.Expr], source: exp.Expr) -> exp.Select:
    """SQL has no rows without columns, so a constant stands in for none."""
    return exp.Select(expressions=list(terms) or [exp.true()], from_=exp.From(this=source))


def _keys_equal(left: Column, right: Column) -> exp.Expr:
    type = key_type(left.type, right.type)
    return exp.EQ(this=_key(left, "l", type), expression=_key(right, "r", type))


def _key(column: Column, table: str, type: Type) -> exp.Expr:
    term = reference(column, table)
    if column.type.kind is Kind.DECIMAL and type == FLOAT:
        # Only by way of text does every engine give the nearest float.
        term = cast(term, TEXT)
    return term if column.type == type else try_cast(term, type)
