"""Checks Processing Logic against its source's fields, and turns it into plans."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache

from django.utils.translation import gettext

from scheduling.calendars.days import FindCalendar
from tags.offline.calendar_windows import CalendarWindow
from tags.offline.logic import DateField, Logic, Metric
from tags.offline.windows import Days, days_of, union
from workbench.engine.daily.events import Question
from workbench.engine.dateformats import DateFormat
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.expressions import And, Column, Compare, Day, Expression, In, IsNull, Not, Or, ParseDay
from workbench.engine.macros import Macros
from workbench.engine.plan import (
    BASIC_FUNCTIONS,
    Aggregate,
    Filter,
    Function,
    Limit,
    Measure,
    Plan,
    Project,
    Sort,
    SortKey,
)
from workbench.engine.predicates import bind, is_empty
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, INTEGER, TEXT, TIMESTAMP, Field
from workbench.engine.values import Value

# Whether a macro fits its field does not depend on the date.
_ANY_RUN = Macros(date(2000, 1, 1), parameters=None)
# Past this many ranges, one lookup in a list of dates is cheaper than two comparisons for each.
_FEW_RANGES = 8


def check(logic: Logic, source: Relation) -> list[Finding]:
    findings = [finding.under("date") for finding in check_date(logic.date, source)] if logic.date else []
    findings += [finding.under("entity") for finding in check_entity(logic.entity.field, source)]
    try:
        if logic.filter:
            bind(logic.filter, source, _ANY_RUN)
    except Invalid as invalid:
        findings += [finding.under("filter") for finding in invalid.findings]
    for at, metric in enumerate(logic.metrics):
        found = (*_check_name(metric, logic.metrics[:at], logic), *_check_metric(metric, logic, source))
        findings += [finding.under("metrics", at) for finding in found]
    return findings


def check_calendars(logic: Logic, find_calendar: FindCalendar) -> Iterator[Finding]:
    for at, metric in enumerate(logic.metrics):
        if isinstance(metric.window, CalendarWindow):
            try:
                find_calendar(metric.window.calendar)
            except UserError as error:
                yield Finding(("metrics", at, "window", "calendar"), str(error))


def _check_known(name: str, source: Relation) -> Iterator[Finding]:
    try:
        source.column(name)
    except UserError as error:
        yield Finding(("field",), str(error))


def check_date(dated: DateField, source: Relation) -> Iterator[Finding]:
    name = dated.field
    if name not in source.names:
        yield from _check_known(name, source)
    elif (type := source.column(name).type) not in (DATE, TIMESTAMP, TEXT, INTEGER):
        yield Finding(
            ("field",),
            gettext("“{name}” is {type}. Choose a date, timestamp, text or integer field.").format(
                name=name, type=type
            ),
        )
    elif not type.is_temporal and not dated.format:
        yield Finding(
            ("format",),
            gettext("“{name}” is {type}, so choose the format of its dates, such as yyyymmdd.").format(
                name=name, type=type
            ),
        )


def check_entity(name: str, source: Relation) -> Iterator[Finding]:
    if name not in source.names:
        yield from _check_known(name, source)
    elif (type := source.column(name).type) not in (TEXT, INTEGER):
        yield Finding(
            ("field",),
            gettext("“{name}” is {type}. Choose a text or integer field for the entity ID.").format(
                name=name, type=type
            ),
        )


def _check_name(metric: Metric, earlier: list[Metric], logic: Logic) -> Iterator[Finding]:
    folded = metric.name.casefold()
    if folded == logic.entity.field.casefold():
        yield Finding(
            ("name",),
            gettext("“{name}” is the name of the entity ID field. Choose another name.").format(
                name=metric.name
            ),
        )
    elif any(other.name.casefold() == folded for other in earlier):
        yield Finding(
            ("name",),
            gettext("Another metric is already named “{name}”. Choose another name.").format(
                name=metric.name
            ),
        )


def _check_metric(metric: Metric, logic: Logic, source: Relation) -> Iterator[Finding]:
    if metric.field not in source.names:
        yield from _check_known(metric.field, source)
    elif not metric.function.accepts(type := source.column(metric.field).type):
        fitting = ", ".join(function for function in BASIC_FUNCTIONS if function.accepts(type))
        yield Finding(
            ("function",),
            gettext("{function} needs a number, and “{field}” is {type}. Choose one of {fitting}.").format(
                function=metric.function, field=metric.field, type=type, fitting=fitting
            ),
        )
    if metric.window != "all" and not logic.date:
        yield Finding(("window",), gettext("A window needs a date field. Choose one, or use all history."))


def output_fields(logic: Logic, source: Relation) -> tuple[Field, ...]:
    entity = Field(logic.entity.field, source.column(logic.entity.field).type)
    metrics = (Field(m.name, m.function.result(source.column(m.field).type)) for m in logic.metrics)
    return (entity, *metrics)


def metric_days(logic: Logic, business_date: date, find_calendar: FindCalendar) -> list[list[Days]]:
    """Each metric's days. A calendar is found once, so that an edit meanwhile cannot set them apart."""
    find_once = cache(find_calendar)
    return [days_of(metric.window, business_date, find_once) for metric in logic.metrics]


class Lowering:
    """The plans of one run. Raises `Invalid` if the logic does not fit the source."""

    def __init__(self, logic: Logic, source: Relation, macros: Macros, find_calendar: FindCalendar) -> None:
        if findings := check(logic, source):
            raise Invalid(findings)
        self._logic, self._source, self.business_date = logic, source, macros.business_date
        self._entity = source.column(logic.entity.field)
        try:
            self._wanted = bind(logic.filter, source, macros) if logic.filter else And(())
        except Invalid as invalid:
            raise Invalid(finding.under("filter") for finding in invalid.findings) from None
        self._windows = metric_days(logic, macros.business_date, find_calendar)
        self.days = union(days for window in self._windows for days in window)
        self._day: Column | None
        self._rows, self._day = with_day(source, logic.date) if logic.date else (source.plan, None)

    def metrics(self, last_id: Value | None = None) -> Plan:
        """The result, in the order of `output_fields`: all of it, or up to `last_id`."""
        wanted = And(()) if last_id is None else Compare("le", self._entity, last_id)
        return self._per_entity(wanted, self._measures())

    def question(self, later: list[Days]) -> Question:
        """The same result, and its counts, to be worked out day by day."""
        assert self._day
        within, measures = self._within(self.days), self._measures()
        return Question(
            self._rows, self._wanted, self._entity, self._day, within, measures, self._within(later)
        )

    def entity_ids(self) -> Plan:
        return self._per_entity(And(()), ())

    def no_entity_count(self) -> Plan:
        return _count(
            Filter(self._rows, And((self._wanted, self._within(self.days), is_empty(self._entity))))
        )

    def no_date_count(self, dated: DateField) -> Plan:
        return _count(Filter(self._rows, And((self._wanted, is_empty(self._source.column(dated.field))))))

    def first_bad_date(self, dated: DateField) -> Plan:
        assert self._day
        spelled = self._source.column(dated.field)
        bad = Filter(self._rows, And((self._wanted, Not(is_empty(spelled)), IsNull(self._day))))
        return Limit(Project(bad, ((spelled, spelled),)), 1)

    def days_with_data(self) -> Plan:
        assert self._day
        return Aggregate(Filter(self._rows, self._within(self.days)), (self._day,), ())

    def _per_entity(self, entities: Expression, measures: tuple[Measure, ...]) -> Plan:
        counted = And((entities, self._wanted, self._within(self.days), Not(is_empty(self._entity))))
        return Sort(
            Aggregate(Filter(self._rows, counted), (self._entity,), measures), (SortKey(self._entity),)
        )

    def _measures(self) -> tuple[Measure, ...]:
        return tuple(map(self._measure, self._logic.metrics, self._windows))

    def _measure(self, metric: Metric, window: list[Days]) -> Measure:
        where = None if window == self.days else self._within(window)
        return Measure.of(metric.function, self._source.column(metric.field), where)

    def _within(self, windows: list[Days]) -> Expression:
        return among(self._day, windows) if self._day else And(())


def latest_day_plan(source: Relation, dated: DateField, not_after: date) -> Plan:
    if findings := list(check_date(dated, source)):
        raise Invalid(finding.under("date") for finding in findings)
    rows, day = with_day(source, dated)
    return Aggregate(Filter(rows, Compare("le", day, not_after)), (), (Measure.of(Function.MAX, day),))


def with_day(source: Relation, dated: DateField) -> tuple[Plan, Column]:
    spelled = source.column(dated.field)
    if spelled.type == DATE:
        return source.plan, spelled
    day = Column.new(DATE)
    read = (
        Day(spelled) if spelled.type == TIMESTAMP else ParseDay(spelled, DateFormat.parse(dated.format or ""))
    )
    return Project(source.plan, (*((column, column) for column in source.plan.columns), (day, read))), day


def among(day: Column, ranges: list[Days]) -> Expression:
    if len(ranges) <= _FEW_RANGES:
        return Or(tuple(_between(day, days) for days in ranges))
    tests: list[Expression] = []
    dates: list[date] = []
    for days in ranges:
        if days.first and (length := (days.last - days.first).days + 1) <= 7:
            dates += (days.first + timedelta(at) for at in range(length))
        else:
            tests.append(_between(day, days))
    return Or((*tests, In(day, tuple(dates))) if dates else tuple(tests))


def _between(day: Column, days: Days) -> Expression:
    until = Compare("le", day, days.last)
    return And((Compare("ge", day, days.first), until)) if days.first else until


def _count(plan: Plan) -> Plan:
    return Aggregate(plan, (), (Measure.of(Function.COUNT, None),))
