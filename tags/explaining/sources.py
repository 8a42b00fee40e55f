"""The last step: a metric's function, filter and window, and the entity's rows in the source."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.paginator import Paginator
from django.utils.translation import gettext, ngettext

from scheduling.calendars.finding import find_calendar
from scheduling.logical.joining import Star
from tags.entities.events import rows_within
from tags.explaining.explanations import Explanation, Reason
from tags.explaining.judging import Judge
from tags.offline import windows
from tags.offline.definitions import FormDefinition, MappingDefinition, OfflineDefinition, QueryDefinition
from tags.offline.kind import OfflineKind
from tags.offline.metric_form import FUNCTIONS
from tags.offline.windows import Window
from tags.tagging.definition import PreferenceTag
from workbench.catalog import datasets
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.plan import Aggregate, Function, Measure, Project
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.values import Value
from workbench.engine.withholding import readable_part
from workbench.ui.conditions import in_words
from workbench.ui.grid import Rows

PAGE_SIZE = 20
RANGES_NAMED = 10
Filtered = FormDefinition | MappingDefinition | PreferenceTag


def of_metric(
    why: Explanation, definition: OfflineDefinition, name: str, values: list[Value], judge: Judge, page: str
) -> None:
    why.how = gettext("It is {name} of the offline dataset {title}.").format(
        name=name, title=definition.title
    )
    if isinstance(definition, QueryDefinition):
        return _of_query(why, definition, judge, page)
    assert isinstance(definition, FormDefinition | MappingDefinition)
    source = judge.inputs.name(definition.source)
    if isinstance(definition, MappingDefinition):
        field = next((each.field for each in definition.fields if each.name == name), name)
        why.reasons.append(
            Reason(gettext("The field {field} of {source}").format(field=field, source=source))
        )
        _of_window(why, definition, 1 if definition.date else "all", judge, page)
        return None
    metric = next(each for each in definition.metrics if each.name == name)
    why.reasons.append(
        Reason(
            gettext("{function} of {field} in {source}").format(
                function=FUNCTIONS[metric.function], field=metric.field, source=source
            )
        )
    )
    counted = _of_window(why, definition, metric.window, judge, page)
    if counted and not any(judge.inputs.snapshots[each].limits.rows for each in definition.star.references):
        with _noting(why):
            measure = Measure.of(metric.function, counted.column(metric.field))
            [(again,)] = rows(Aggregate(counted.plan, (), (measure,)), budget=judge.inquiry.budget)
            if not _agrees(again, values):
                why.disagree()
    return None


def _agrees(again: Value | None, stored: list[Value]) -> bool:
    if not stored:
        return not again
    if isinstance(again, float) and isinstance(stored[0], float):
        return math.isnan(again) or math.isclose(again, stored[0], abs_tol=1e-9)
    return again == stored[0]


def of_preference(why: Explanation, definition: PreferenceTag, judge: Judge, page: str) -> None:
    weight = (
        gettext("the sum of {sum}").format(sum=definition.sum)
        if definition.sum
        else gettext("number of rows")
    )
    top = (
        gettext("top {top} values").format(top=definition.top) if definition.top > 1 else gettext("top value")
    )
    why.how = gettext("It is the {top} of {field} in {name}, by {weight}.").format(
        top=top, field=definition.field, name=judge.inputs.name(definition.source), weight=weight
    )
    _of_window(why, definition, definition.window, judge, page)


def of_table(why: Explanation, reference: str, id_field: str, judge: Judge, page: str) -> None:
    with _noting(why):
        _show(why, reference, judge.inquiry.only(judge.inputs.rows(reference), id_field), judge, page)


def _of_query(why: Explanation, definition: QueryDefinition, judge: Judge, page: str) -> None:
    why.how, why.code = gettext("{how} This query made it.").format(how=why.how), definition.sql
    with _noting(why):
        for use in OfflineKind().inputs(definition):
            if definition.entity.field in judge.inputs.rows(use.reference).names:
                of_table(why, use.reference, definition.entity.field, judge, page)
                why.rows_are += gettext(". They have this ID: the query may leave some out, and read others")
                return
        raise UserError(
            gettext("None of its tables has the field {field}, so no rows are shown.").format(
                field=definition.entity.field
            )
        )


def _of_window(
    why: Explanation, definition: Filtered, window: Window, judge: Judge, page: str
) -> Relation | None:
    """Shows the entity's rows that pass the filter and lie in the window, and returns them if it can."""
    inputs, day, dated = judge.inputs, judge.inputs.run.business_date, definition.date
    with _noting(why):
        if dated:
            spans = [_span(each) for each in windows.days_of(window, day, find_calendar)]
            if len(spans) > RANGES_NAMED:
                spans = [*spans[:2], "…", *spans[-2:]]
            why.reasons.append(
                Reason(
                    gettext("{window}, by {field}: {spans}").format(
                        window=windows.describe(window), field=dated.field, spans=", ".join(spans)
                    )
                )
            )
        if definition.filter:
            why.reasons.append(
                where := Reason(
                    gettext("Only where {condition}").format(condition=in_words(definition.filter, {}))
                )
            )
        star = definition.star if isinstance(definition, FormDefinition) else Star(definition.source)
        joined = star.joined({reference: inputs.rows(reference) for reference in star.references})
        source = judge.inquiry.only(joined, definition.entity.field)
        if definition.filter:
            where.text = gettext("Only where {condition}").format(
                condition=in_words(definition.filter, {f.name: f.type for f in source.fields})
            )
            source = source.where(bind(definition.filter, source, inputs.macros))
        within = Project(rows_within(source, dated, window, day), tuple((c, c) for c in source.plan.columns))
        counted = Relation(within, source.names)
        _show(why, definition.source, counted, judge, page, dated.field if dated else "")
        return counted
    return None


def _span(days: windows.Days) -> str:
    if days.first is None:
        return gettext("up to {last}").format(last=days.last)
    return (
        str(days.last)
        if days.first == days.last
        else gettext("{first} to {last}").format(first=days.first, last=days.last)
    )


def _show(why: Explanation, reference: str, found: Relation, judge: Judge, page: str, by: str = "") -> None:
    snapshot, budget, shown = judge.inputs.snapshots[reference], judge.inquiry.budget, readable_part(found)
    if snapshot.limits.rows:
        why.warnings.append(
            gettext("Your grant is for some rows of {dataset}, so others may have counted.").format(
                dataset=snapshot.dataset
            )
        )
    if hidden := snapshot.limits.hidden(found.names):
        why.warnings.append(gettext("Your grant leaves out {hidden}.").format(hidden=", ".join(hidden)))
    [(total,)] = rows(Aggregate(found.plan, (), (Measure.of(Function.COUNT, None),)), budget=budget)
    chosen = Paginator(range(total), PAGE_SIZE).get_page(page)
    ordered = shown.sort(by, descending=True) if by else shown
    values = (
        rows(ordered.limit(PAGE_SIZE, (chosen.number - 1) * PAGE_SIZE).plan, budget=budget) if total else []
    )
    why.rows, why.page = Rows(datasets.headings(snapshot.dataset, shown.fields), values), chosen
    why.rows_are = ngettext("{total:,} row of {name}", "{total:,} rows of {name}", total).format(
        total=total, name=snapshot.dataset.name
    )
    why.rows_are += gettext(", as it was when read (version {number})").format(number=snapshot.version.number)


@contextmanager
def _noting(why: Explanation) -> Iterator[None]:
    """The definition is still worth telling where its rows cannot be."""
    try:
        yield
    except UserError as error:
        why.warnings.append(str(error))
