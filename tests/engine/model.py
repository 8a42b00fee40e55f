"""What a plan means, in the plainest Python. A row maps columns to values."""

import operator
import statistics
from decimal import localcontext
from fractions import Fraction

from workbench.engine import expressions as e
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Function,
    Join,
    Limit,
    Measure,
    Project,
    Scan,
    Sort,
    SortKey,
    Sql,
    Union,
    Window,
)
from workbench.engine.types import FLOAT
from workbench.engine.values import EXACT, bounds

TEXT_TESTS = {"contains": str.__contains__, "starts_with": str.startswith, "ends_with": str.endswith}

FORMULAS = {
    "COALESCE(a0, a1)": lambda a, b: b if a is None else a,
    "CASE WHEN a0 > a1 THEN a0 ELSE a1 END": lambda a, b: a if None not in (a, b) and a > b else b,
    "NULLIF(a0, a1)": lambda a, b: None if a == b else a,
}
TESTS = {"a0 IS DISTINCT FROM a1": operator.ne}
QUERIES = {
    "SELECT DISTINCT a0 FROM tagloom_input_0": lambda values: set(values),
    "SELECT l.a0 FROM tagloom_input_0 AS l JOIN tagloom_input_0 AS r ON l.a0 = r.a0": lambda values: [
        left for left in values for right in values if left is not None and left == right
    ],
}


class Overflows(Exception):
    def __init__(self, node):
        self.node = node


def value_of(expression, row):
    match expression:
        case e.Column():
            return row[expression]
        case e.Literal(value):
            return value
        case e.Formula(tree, operands):
            return (FORMULAS | TESTS)[tree.sql("duckdb")](*(value_of(operand, row) for operand in operands))
        case e.IsNull(operand):
            return value_of(operand, row) is None
        case e.And(operands) | e.Or(operands):
            decisive = isinstance(expression, e.Or)
            values = [value_of(operand, row) for operand in operands]
            return decisive if decisive in values else None if None in values else not decisive
    value = value_of(expression.operand, row)
    return None if value is None else applied(expression, value)


def applied(expression, value):
    match expression:
        case e.Compare(op, _, other):
            return getattr(operator, op)(value, other)
        case e.In(_, values):
            return value in values
        case e.Match(op, _, text, ignore_case):
            return TEXT_TESTS[op](value.lower(), text.lower()) if ignore_case else TEXT_TESTS[op](value, text)
        case e.Not():
            return not value
        case e.Day():
            return value.date()
        case e.ParseDay(_, format):
            return format.read(str(value))


def run(plan, contents):
    """`contents` has the rows of each file, by path."""
    if isinstance(plan, Scan):
        stored = [row for file in plan.files for row in contents[file.path]]
        return [dict(zip(plan.columns, row, strict=True)) for row in stored]
    if isinstance(plan, Join):
        return joined(plan, run(plan.left, contents), run(plan.right, contents))
    if isinstance(plan, Union):
        rows = [[row[c] for c in input.columns] for input in plan.inputs for row in run(input, contents)]
        return [dict(zip(plan.columns, row, strict=True)) for row in rows]
    if isinstance(plan, Sql):
        [input], [output] = plan.inputs, plan.columns
        values = [row[input.columns[0]] for row in run(input, contents)]
        return [{output: value} for value in QUERIES[plan.tree.sql("duckdb")](values)]
    rows = run(plan.input, contents)
    match plan:
        case Filter():
            return [row for row in rows if value_of(plan.predicate, row)]
        case Project():
            return [{column: value_of(term, row) for column, term in plan.outputs} for row in rows]
        case Aggregate():
            return aggregated(plan, rows)
        case Sort():
            return in_order(rows, [*plan.keys, *map(SortKey, plan.columns)])
        case Window():
            return [row | {w.output: windowed(plan, w, rows, row) for w in plan.outputs} for row in rows]
        case Limit():
            return rows[plan.offset : plan.offset + plan.count]


def in_order(rows, keys):
    for key in reversed(keys):
        present = [row for row in rows if row[key.column] is not None]
        present.sort(key=operator.itemgetter(key.column), reverse=key.descending)
        rows = present + [row for row in rows if row[key.column] is None]
    return rows


def windowed(plan, output, rows, row):
    rows = [other for other in rows if all(other[column] == row[column] for column in plan.partition)]
    if plan.order:
        rows = in_order(rows, [*plan.order, *map(SortKey, plan.input.columns)])
    at = [other is row for other in rows].index(True)
    places = [tuple(other[key.column] for key in plan.order) or place for place, other in enumerate(rows)]
    match output.function:
        case "row_number":
            return at + 1
        case "rank":
            return places.index(places[at]) + 1
        case "dense_rank":
            return len(set(places[: at + 1]))
        case "running_sum":
            return measured(plan, Measure(output.output, Function.SUM, output.operand), rows[: at + 1])
    at += output.offset if output.function == "lead" else -output.offset
    return rows[at][output.operand] if 0 <= at < len(rows) else None


def joined(plan, lefts, rights):
    def equal(a, b):
        if a is None or b is None:
            return False
        return float(a) == float(b) if float in (type(a), type(b)) else a == b

    def match(left, right):
        return all(equal(left[a], right[b]) for a, b in plan.keys)

    if plan.how in ("semi", "anti"):
        return [left for left in lefts if any(match(left, right) for right in rights) == (plan.how == "semi")]
    rows = [left | right for left in lefts for right in rights if match(left, right)]
    blank = dict.fromkeys(plan.columns)
    if plan.how in ("left", "full"):
        rows += [blank | left for left in lefts if not any(match(left, right) for right in rights)]
    if plan.how in ("right", "full"):
        rows += [blank | right for right in rights if not any(match(left, right) for left in lefts)]
    return rows


def aggregated(plan, rows):
    groups = {} if plan.keys else {(): []}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in plan.keys), []).append(row)
    return [
        dict(zip(plan.keys, key, strict=True)) | {m.output: measured(plan, m, group) for m in plan.measures}
        for key, group in groups.items()
    ]


def measured(plan, measure, rows):
    rows = [row for row in rows if measure.where is None or value_of(measure.where, row)]
    values = [row[measure.operand] if measure.operand else 1 for row in rows]
    result = summarise(measure.function, [value for value in values if value is not None], measure.separator)
    if measure.function is Function.SUM and result is not None and measure.output.type != FLOAT:
        least, greatest = bounds(measure.output.type)
        if not least <= result <= greatest:
            raise Overflows(plan)
    return result


def summarise(function, values, separator=", "):
    if function in (Function.COUNT, Function.COUNT_DISTINCT):
        return len(values if function is Function.COUNT else set(values))
    if not values:
        return None
    if function is Function.AVG:
        return float(sum(map(Fraction, values)) / len(values))
    if function is Function.MEDIAN:
        return statistics.median(map(float, values))
    if function is Function.CONCAT:
        return separator.join(sorted(values))
    with localcontext(EXACT):
        return {Function.SUM: sum, Function.MIN: min, Function.MAX: max}[function](values)
