"""Random plans over random files. Values come from small pools, so that they collide and reach extremes."""

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from tests.engine import model
from tests.engine.support import formula, query, write_file
from workbench.engine import expressions as e
from workbench.engine.dateformats import DateFormat
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Function,
    Join,
    Limit,
    Measure,
    Project,
    Sort,
    SortKey,
    Union,
    Window,
    Windowed,
)
from workbench.engine.relation import Relation
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Field, decimal

NINES = "9" * 28 + "." + "9" * 10
LONG = "a" * 64
POOLS = {
    INTEGER: [0, 1, -1, 2, 20240310, 20240230, 2**53, 2**53 + 1, 2**63 - 1, -(2**63)],
    decimal(5, 2): [*map(Decimal, ["0", "1", "-1", "0.1", "-2.5", "999.99", "-999.99"])],
    decimal(18, 0): [*map(Decimal, ["0", "1", "2", 2**53 + 1, "9" * 18, "-" + "9" * 18])],
    decimal(38, 10): [*map(Decimal, ["0", "1", "0.1", "-2.5", "1e-10", 2**63 - 1, NINES, "-" + NINES])],
    decimal(38, 38): [*map(Decimal, ["0", "0.1", "-1e-38", "0." + "9" * 38, "-0.9"])],
    # No huge float is negative: their sum would depend on the order of adding.
    FLOAT: [0.0, -0.0, 1.0, -1.0, 0.1, -2.5, 5e-324, 2.0**53, 1e300],
    TEXT: [
        *["", "a", "A", "a\0", "ab", "abcdefgh", "abcdefghi", "É", "é", "中文", "😀", "%_'\\ $p0"],
        *[LONG, LONG + "b", LONG + "c", "20240310", "2024-3-10", "2024-02-30", "10/03/69 23:59"],
    ],
    BOOLEAN: [False, True],
    DATE: [date.min, date(1969, 12, 31), date(2024, 3, 10), date(2024, 3, 11), date.max],
    TIMESTAMP: [
        *[datetime.min, datetime(1969, 12, 31, 23, 59, 59, 999999), datetime(2024, 3, 10)],
        *[datetime(2024, 3, 10, 23, 59, 59, 500000), datetime(2024, 3, 11), datetime.max],
    ],
}
FORMATS = [*map(DateFormat.parse, ["yyyymmdd", "yyyy-mm-dd", "dd/mm/yy hh:mi"])]


class RandomPlans:
    def __init__(self, random, folder):
        self.random, self.folder = random, folder
        self.contents = {}

    def some(self, make, least, most):
        return tuple(make() for _ in range(self.random.randint(least, most)))

    def chance(self, share=0.5):
        return self.random.random() < share

    def value(self, type):
        return self.random.choice(POOLS.get(type) or [Decimal(0), Decimal(1)])

    def scan(self, *needed):
        types = [*needed, *self.some(lambda: self.random.choice(list(POOLS)), 1, 3)]
        fields = [Field(str(at), type) for at, type in enumerate(types)]
        return Relation.scan(
            fields, self.some(lambda: self.file(fields), 0 if self.chance(0.1) else 1, 3)
        ).plan

    def file(self, fields):
        pools = [
            self.some(lambda f=f: self.value(f.type) if self.chance(0.8) else None, 1, 4) for f in fields
        ]
        rows = self.some(lambda: tuple(map(self.random.choice, pools)), 0, 8)
        file = write_file(self.folder, fields, rows, self.random.choice([2, 3, 100]))
        self.contents[file.path] = rows
        bounds = {
            name: replace(known, **{end: None for end in ("low", "high") if self.chance(0.15)})
            for name, known in file.bounds.items()
            if self.chance(0.9)
        }
        return replace(file, bounds=bounds)

    def term(self, columns):
        column = self.random.choice(columns)
        if column.type == TIMESTAMP and self.chance():
            return e.Day(column)
        if column.type in (TEXT, INTEGER) and self.chance(0.25):
            return e.ParseDay(column, self.random.choice(FORMATS))
        if self.chance(0.12):
            return self.formula(model.FORMULAS, column.type, column, columns)
        if self.chance(0.05):
            return e.Literal(self.value(column.type) if self.chance() else None, column.type)
        return column

    def formula(self, texts, type, column, columns):
        alike = [other for other in columns if other.type == column.type]
        other = self.random.choice([*alike, e.Literal(self.value(column.type), column.type)])
        return formula(self.random.choice(list(texts)), type, column, other)

    def predicate(self, columns, depth=2):
        if self.chance(0.06):
            return self.formula(model.TESTS, BOOLEAN, self.random.choice(columns), columns)
        if depth and self.chance():
            if self.chance(0.4):
                return e.Not(self.predicate(columns, depth - 1))
            operands = self.some(lambda: self.predicate(columns, depth - 1), 0, 3)
            return self.random.choice([e.And, e.Or])(operands)
        term = self.term(columns) if self.chance(0.9) else self.predicate(columns, 0)
        if self.chance(0.15):
            return e.IsNull(term)
        if term.type == TEXT and self.chance():
            op = self.random.choice(["contains", "starts_with", "ends_with"])
            return e.Match(op, term, self.value(TEXT), self.chance())
        if self.chance(0.25):
            return e.In(term, self.some(lambda: self.value(term.type), 1, 7))
        return e.Compare(
            self.random.choice(["eq", "ne", "gt", "ge", "lt", "le"]), term, self.value(term.type)
        )

    def plan(self):
        """A plan, and whether its rows have a defined order."""
        *_, (plan, ordered) = self.steps()
        return (self.aggregate(plan, last=True), False) if self.chance(0.3) else (plan, ordered)

    def steps(self):
        """Such pairs, each plan built on the one before it."""
        plan, ordered = self.scan(), True
        yield plan, ordered
        steps = [self.filter, self.project, self.join, self.aggregate, self.sort, self.limit]
        steps += [self.union, self.window, self.query, self.self_join]
        for step in self.some(lambda: self.random.choice(steps), 1, 4):
            if step in (self.limit, self.window) and not ordered:
                plan, ordered = self.sort(plan), True
            plan = step(plan)
            shuffles = step in (self.join, self.self_join, self.aggregate, self.query)
            ordered = step == self.sort or (ordered and not shuffles)
            yield plan, ordered

    def filter(self, plan):
        return Filter(plan, self.predicate(plan.columns))

    def project(self, plan):
        terms = self.some(lambda: (self.term if self.chance(0.8) else self.predicate)(plan.columns), 1, 4)
        return Project(plan, tuple((e.Column.new(term.type), term) for term in terms))

    def join(self, plan):
        lefts = self.some(lambda: self.random.choice(plan.columns), 1, 2)
        numbers = [type for type in POOLS if type.is_number]
        mixed = [c.type.is_number and (self.chance() or c.type not in POOLS) for c in lefts]
        right = self.scan(
            *(self.random.choice(numbers) if m else c.type for c, m in zip(lefts, mixed, strict=True))
        )
        how = self.random.choice(["inner", "left", "right", "full", "semi", "anti"])
        return Join(plan, right, how, tuple(zip(lefts, right.columns, strict=False)))

    def self_join(self, plan):
        right = Project(self.filter(plan), tuple((e.Column.new(c.type), c) for c in plan.columns[:2]))
        how = self.random.choice(["inner", "left", "semi", "anti"])
        return Join(plan, right, how, ((plan.columns[0], right.columns[0]),))

    def union(self, plan):
        types = [column.type for column in plan.columns]
        other = self.scan(*types) if set(types) <= POOLS.keys() and self.chance() else self.filter(plan)
        other = Project(other, tuple((e.Column.new(c.type), c) for c in other.columns[: len(types)]))
        return Union(tuple(self.random.sample([plan, other], 2)), tuple(map(e.Column.new, types)))

    def query(self, plan):
        return query(self.random.choice(list(model.QUERIES)), [plan.columns[0].type], plan)

    def window(self, plan):
        partition = tuple(dict.fromkeys(self.some(lambda: self.random.choice(plan.columns), 0, 1)))
        order = self.some(lambda: SortKey(self.random.choice(plan.columns), self.chance()), 0, 2)
        return Window(plan, partition, order, self.some(lambda: self.windowed(plan.columns), 1, 3))

    def windowed(self, columns):
        column = self.random.choice(columns)
        if column.type.is_number and column.type != FLOAT and self.chance():
            return Windowed(e.Column.new(Function.SUM.result(column.type)), "running_sum", column)
        if self.chance():
            return Windowed(e.Column.new(INTEGER), self.random.choice(["row_number", "rank", "dense_rank"]))
        function = self.random.choice(["lag", "lead"])
        return Windowed(e.Column.new(column.type), function, column, self.random.randint(1, 2))

    def aggregate(self, plan, last=False):
        keys = tuple(dict.fromkeys(self.some(lambda: self.random.choice(plan.columns), 0, 2)))
        return Aggregate(plan, keys, self.some(lambda: self.measure(plan.columns, last), 0 if keys else 1, 5))

    def measure(self, columns, last):
        """Only the last step may round: a later one could tell apart floats that agree within rounding."""
        where = self.predicate(columns) if self.chance(0.4) else None
        if self.chance(0.15):
            return Measure.of(Function.COUNT, None, where)
        column = self.random.choice(columns)
        fitting = [function for function in Function if function.accepts(column.type)]
        rounding = [Function.AVG, Function.MEDIAN, *([Function.SUM] if column.type == FLOAT else [])]
        function = self.random.choice([f for f in fitting if last or f not in rounding])
        return Measure.of(function, column, where, self.value(TEXT))

    def sort(self, plan):
        return Sort(plan, self.some(lambda: SortKey(self.random.choice(plan.columns), self.chance()), 1, 2))

    def limit(self, plan):
        return Limit(plan, self.random.randint(0, 10), self.random.choice([0, 0, 1, 2, 5]))
