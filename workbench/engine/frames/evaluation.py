"""Expressions on a batch, and the two row-wise steps."""

from collections.abc import Collection
from functools import reduce

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import (
    And,
    Coalesce,
    Column,
    Compare,
    Day,
    Expression,
    Formula,
    In,
    IsNull,
    Literal,
    Match,
    Not,
    Or,
    ParseDay,
)
from workbench.engine.frames.arithmetic import whole_numbers
from workbench.engine.frames.batches import array_of, frame_of, rows_where, take, whole
from workbench.engine.frames.days import parse_days
from workbench.engine.plan import Project
from workbench.engine.trees import columns_in
from workbench.engine.types import BOOLEAN, FLOAT
from workbench.engine.values import Value

_COMPARISONS = {
    "eq": pc.equal,
    "ne": pc.not_equal,
    "gt": pc.greater,
    "ge": pc.greater_equal,
    "lt": pc.less,
    "le": pc.less_equal,
}
_TEXT_TESTS = {"contains": pc.match_substring, "starts_with": pc.starts_with, "ends_with": pc.ends_with}


class Evaluator:
    """Computes each expression once, however many others it is part of."""

    def __init__(self, frame: pd.DataFrame, calculator: Calculator) -> None:
        self._frame, self._calculator = frame, calculator
        self._known: dict[Expression, pa.Array] = {}

    def __call__(self, expression: Expression) -> pa.Array:
        if expression not in self._known:
            self._known[expression] = self._compute(expression)
        return self._known[expression]

    def _compute(self, expression: Expression) -> pa.Array:
        match expression:
            case Column():
                return array_of(self._frame, expression.id)
            case Compare() | In() | Match() if pa.types.is_dictionary(self(expression.operand).type):
                return self._for_each_word(expression, self(expression.operand))
            case Literal(value, type):
                return pa.repeat(pa.scalar(value, arrow_type(type)), len(self._frame))
            case Compare(op, operand, value):
                return _COMPARISONS[op](self(operand), pa.scalar(value, arrow_type(operand.type)))
            case In(operand, values):
                return _is_in(self(operand), values)
            case Match(test, operand, text, ignore_case=True):
                return _TEXT_TESTS[test](pc.utf8_lower(self(operand)), pc.utf8_lower(text).as_py())
            case Match(test, operand, text):
                return _TEXT_TESTS[test](self(operand), text)
            case IsNull(operand):
                return self(operand).is_null()
            case Not(operand):
                return pc.invert(self(operand))
            case And(operands):
                return reduce(pc.and_kleene, map(self, operands or [Literal(True, BOOLEAN)]))
            case Or(operands):
                return reduce(pc.or_kleene, map(self, operands or [Literal(False, BOOLEAN)]))
            case Coalesce(operands):
                return pc.coalesce(*(self(each).cast(arrow_type(expression.type)) for each in operands))
            case Day(operand):
                return self(operand).cast(pa.date32())
            case ParseDay(operand, format):
                return parse_days(self(operand), format)
            case Formula():
                if (integers := whole_numbers(expression, self)) is not None:
                    return integers
                return whole(self._calculator.evaluate(expression, self, len(self._frame)))

    def _for_each_word(self, test: Compare | In | Match, coded: pa.DictionaryArray) -> pa.Array:
        [column] = columns_in(test)
        words = frame_of({column.id: coded.dictionary.cast(arrow_type(column.type))}, len(coded.dictionary))
        answers = Evaluator(words, self._calculator)(test)
        # Comparing the codes with one is ten times as fast as looking each up.
        for answer, compare in ((True, pc.equal), (False, pc.not_equal)):
            if len(places := rows_where(pc.equal(answers, answer))) == 1 and not answers.null_count:
                return compare(coded.indices, pa.scalar(places[0], coded.indices.type))
        return answers.take(coded.indices)


def without_negative_zero(array: pa.Array) -> pa.Array:
    """-0.0 equals 0.0, which whatever hashes a float's bits would miss."""
    return pc.add(array, 0.0) if array.type == arrow_type(FLOAT) else array


def _is_in(array: pa.Array, values: tuple[Value, ...]) -> pa.Array:
    found = pc.is_in(without_negative_zero(array), without_negative_zero(pa.array(values, array.type)))
    return pc.if_else(array.is_valid(), found, None) if array.null_count else found


def keep(
    predicate: Expression, columns: Collection[Column], calculator: Calculator, frame: pd.DataFrame
) -> pd.DataFrame:
    """The rows that pass, with only these columns."""
    mask = Evaluator(frame, calculator)(predicate)
    if not columns:
        return frame_of({}, mask.true_count)
    kept = frame_of({column.id: array_of(frame, column.id) for column in columns}, len(frame))
    return kept if mask.true_count == len(frame) else take(kept, rows_where(mask))


def project(plan: Project, calculator: Calculator, frame: pd.DataFrame) -> pd.DataFrame:
    evaluate = Evaluator(frame, calculator)
    return frame_of({column.id: evaluate(expression) for column, expression in plan.outputs}, len(frame))
