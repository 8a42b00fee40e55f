"""Tests rules on rows. One scan serves them all, but for a compound key, a spelled date and failing rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from statistics import median
from typing import Any

from workbench.catalog.checks import binding, volumes
from workbench.catalog.checks.definitions import Check, RuleDefinition
from workbench.catalog.checks.models import Outcome, Result, Rule
from workbench.catalog.models import Dataset, Version
from workbench.engine.budget import Budget
from workbench.engine.dateformats import COMMON_FORMATS, DateFormat
from workbench.engine.expressions import And, Coalesce, Column, Compare, IsNull, Not, ParseDay
from workbench.engine.plan import (
    Aggregate,
    DataFile,
    Filter,
    Function,
    Join,
    Limit,
    Measure,
    Plan,
    Project,
    Sort,
    SortKey,
)
from workbench.engine.reading.report import counted
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, Field
from workbench.engine.values import value_text
from workbench.ui.words import in_english

KEPT_ROWS = 100
LEAST_HISTORY = 3


@dataclass(frozen=True)
class Subject:
    """The rows to test."""

    dataset: Dataset
    fields: tuple[Field, ...]
    files: Sequence[DataFile]
    day: date
    volume: volumes.Volume
    stored_as: Version | None = None
    """None for the rows of a write."""


@in_english()
def evaluate(rules: Sequence[Rule], subject: Subject, budget: Budget) -> list[Result]:
    """An unsaved result for each rule."""
    return _Evaluation(subject, budget).run(rules)


class _Evaluation:
    def __init__(self, subject: Subject, budget: Budget) -> None:
        self.subject, self.budget = subject, budget
        self.relation = Relation.scan(subject.fields, subject.files)

    def run(self, rules: Sequence[Rule]) -> list[Result]:
        misfits = [binding.misfit(r.definition, r.types, self.relation, self.subject.day) for r in rules]
        wanted = [[] if why else self._measures(r.definition) for r, why in zip(rules, misfits, strict=True)]
        measures = tuple(measure for each in wanted for measure in each)
        values = iter(self._rows(Aggregate(self.relation.plan, (), measures))[0] if measures else ())
        results = []
        for rule, why, own in zip(rules, misfits, wanted, strict=True):
            result = Result(rule=rule, words=rule.definition.words, outcome=Outcome.PASSED)
            if fault := why or self._fault(rule.definition, [next(values) for _ in own], result):
                on_write = Outcome.BLOCKED if rule.definition.blocks else Outcome.WARNED
                result.outcome = Outcome.FAILED if self.subject.stored_as else on_write
                result.detail = fault
            results.append(result)
        return results

    def _measures(self, rule: RuleDefinition) -> list[Measure]:
        if (breach := binding.breach(rule, self.relation, self.subject.day)) is not None:
            return [Measure.of(Function.COUNT, None, breach)]
        if len(rule.names) != 1 or self._is_spelled(rule):
            return []
        functions = [Function.MAX] if rule.field else [Function.COUNT, Function.COUNT_DISTINCT]
        return [Measure.of(function, self.relation.column(rule.names[0])) for function in functions]

    def _is_spelled(self, rule: RuleDefinition) -> bool:
        return rule.check is Check.FRESHNESS and not self.relation.column(rule.names[0]).type.is_temporal

    def _latest_spelled(self, name: str) -> date | None:
        """There are few dates, so each is read once. What is no date is passed over."""
        spelled, day = self.relation.column(name), Column.new(DATE)
        read = Coalesce(tuple(ParseDay(spelled, DateFormat.parse(each)) for each in COMMON_FORMATS))
        days = Project(Aggregate(self.relation.plan, (spelled,), ()), ((day, read),))
        return self._rows(Aggregate(days, (), (Measure.of(Function.MAX, day),)))[0][0]

    def _fault(self, rule: RuleDefinition, measured: list[Any], result: Result) -> str:
        """Empty if the rule holds. It fills in the failing rows."""
        match rule.check:
            case Check.UNIQUE:
                return "" if measured and measured[0] == measured[1] else self._repeats(rule, result)
            case Check.ROW_COUNT:
                return self._unusual_count(rule, result)
            case Check.FRESHNESS:
                return self._staleness(rule, measured[0] if measured else self._latest_spelled(*rule.names))
        if (breach := binding.breach(rule, self.relation, self.subject.day)) is None:
            return "" if any(file.rows for file in self.subject.files) else "there are no rows."
        return self._failing(result, measured[0], self.relation.where(breach).plan)

    def _failing(self, result: Result, count: int, plan: Plan) -> str:
        if not count:
            return ""
        found = self._rows(Limit(plan, KEPT_ROWS))
        result.failing = count
        result.rows = [[None if value is None else value_text(value) for value in row] for row in found]
        return f"{counted(count, 'row')} {'fails' if count == 1 else 'fail'}."

    def _repeats(self, rule: RuleDefinition, result: Result) -> str:
        """NULL matches nothing, so a key that has one repeats no other."""
        other, size = Relation.scan(self.subject.fields, self.subject.files), Measure.of(Function.COUNT, None)
        keys, own = tuple(map(other.column, rule.fields)), tuple(map(self.relation.column, rule.fields))
        known = other.where(And(tuple(Not(IsNull(key)) for key in keys)))
        repeated = Filter(Aggregate(known.plan, keys, (size,)), Compare("gt", size.output, 1))
        [(count,)] = self._rows(Aggregate(repeated, (), (Measure.of(Function.SUM, size.output),)))
        sharing = Join(self.relation.plan, repeated, "semi", tuple(zip(own, keys, strict=True)))
        return self._failing(result, count or 0, Sort(sharing, tuple(map(SortKey, own))))

    def _unusual_count(self, rule: RuleDefinition, result: Result) -> str:
        subject, rows = self.subject, self.subject.volume.rows
        history = volumes.recent(subject.dataset, subject.volume, subject.day, rule.last, subject.stored_as)
        if len(history) < min(rule.last, LEAST_HISTORY):
            result.outcome = Outcome.SKIPPED
            return ""
        usual = median(history)
        few = rule.below is not None and rows * 100 < usual * (100 - rule.below)
        many = rule.above is not None and rows * 100 > usual * (100 + rule.above)
        verb = "it brings" if subject.volume.is_partial else "it has"
        result.detail = (
            f"{verb} {counted(rows, 'row')}, against a median of {f'{usual:,}'.removesuffix('.0')}."
        )
        return result.detail if few or many else ""

    def _staleness(self, rule: RuleDefinition, latest: date | None) -> str:
        if latest is None:
            return "no row has a date."
        age = (self.subject.day - (latest.date() if isinstance(latest, datetime) else latest)).days
        return f"it is {counted(age, 'day')} old." if age > (rule.days or 0) else ""

    def _rows(self, plan: Plan) -> list[tuple[Any, ...]]:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        return rows(plan, budget=self.budget)
