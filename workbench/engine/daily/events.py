"""What is measured, in terms of stored columns alone, so that equal definitions are equal values."""

import hashlib
from dataclasses import dataclass

from workbench.engine.expressions import And, Column, Expression, IsNull, Not
from workbench.engine.plan import Filter, Function, Measure, Plan, Scan
from workbench.engine.predicates import is_empty
from workbench.engine.trees import columns_in, has_formula, row_wise_chain, substitute
from workbench.engine.withholding import refuse_withheld

# Raised with any change to what a kept file means.
_FORMAT = 1


@dataclass(frozen=True)
class Question:
    """For each `entity` with a `wanted` row `within` the days, its measures, which test `day` alone."""

    rows: Plan
    wanted: Expression
    entity: Column
    day: Column
    within: Expression
    measures: tuple[Measure, ...]
    later: Expression
    """The days that the next runs will ask for."""

    @property
    def operands(self) -> dict[Column, str]:
        """Each one's name in a partial."""
        columns = dict.fromkeys(each.operand for each in self.measures if each.operand)
        return {column: f"x{at}" for at, column in enumerate(columns)}


@dataclass(frozen=True)
class Operand:
    name: str
    value: Expression
    functions: tuple[Function, ...]


@dataclass(frozen=True)
class Events:
    scan: Scan
    readable: Expression
    """What a row grant leaves."""
    wanted: Expression
    entity: Expression
    nameless: Expression
    day: Expression
    operands: tuple[Operand, ...]

    @classmethod
    def of(cls, question: Question) -> "Events | None":
        """None unless the rows come from one table, by steps that cannot fail."""
        steps, source = row_wise_chain(question.rows)
        if not isinstance(source, Scan):
            return None
        terms: dict[Column, Expression] = {column: Column(name, column.type) for column, name in source.reads}
        tests = []
        for step in reversed(steps):
            if isinstance(step, Filter):
                tests.append(substitute(step.predicate, terms))
            else:
                terms = {column: substitute(term, terms) for column, term in step.outputs}
        own = (question.wanted, question.entity, is_empty(question.entity), question.day)
        parts = [And(tuple(tests)), *(substitute(each, terms) for each in own)]
        operands = tuple(
            Operand(name, terms[column], _functions(question, column))
            for column, name in question.operands.items()
        )
        if any(map(has_formula, used := [*parts, *(each.value for each in operands)])):
            return None
        columns = sorted(columns_in(*used), key=lambda column: column.id)
        refuse_withheld(scan := Scan(source.files, tuple((column, column.id) for column in columns)))
        readable, wanted, entity, nameless, day = parts
        return cls(scan, readable, wanted, entity, nameless, day, operands)

    @property
    def digest(self) -> str:
        """Of all that decides a partial besides its rows: types, grant, filter and functions."""
        definition = (_FORMAT, self.readable, self.wanted, self.entity, self.day, self.operands)
        return hashlib.sha256(repr(definition).encode()).hexdigest()

    @property
    def dated(self) -> Expression:
        return And((self.readable, Not(IsNull(self.day))))


def _functions(question: Question, operand: Column) -> tuple[Function, ...]:
    return tuple(sorted({each.function for each in question.measures if each.operand == operand}))
