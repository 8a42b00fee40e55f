from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from scheduling.views.jobs import JobTable, job_header, listed
from tags.models import OfflineDataset, Tag
from tags.offline import windows
from tags.offline.definitions import FormDefinition, MappingDefinition, OfflineDefinition, QueryDefinition
from tags.offline.kind import METHODS
from tags.offline.logic import Metric
from tags.offline.metric_form import FUNCTIONS
from tags.offline.totals import Totals, totals
from tags.tagging.services import tags_by_metric
from workbench.catalog import datasets, reading
from workbench.catalog.models import Dataset
from workbench.catalog.views.browsing import browse, with_grid
from workbench.engine.errors import UserError
from workbench.engine.plan import Function
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.cells import Heading
from workbench.ui.conditions import in_words
from workbench.ui.htmx import page_or_part
from workbench.ui.lists import listing


@project_page(Role.VISITOR)
def offline_list(request: Request, project: Project) -> HttpResponse:
    found = listed(OfflineDataset.objects.filter(project=project))
    return render(
        request, "tags/offline_list.html", {"listing": listing(request, JobTable, found, ["name", "code"])}
    )


@dataclass(frozen=True)
class FieldLine:
    name: str
    description: str
    what: str
    function: Function | None = None
    heading: Heading | None = None
    totals: Totals | None = None
    tags: Sequence[Tag] = ()

    @property
    def figures(self) -> list[str]:
        assert self.totals
        assert self.heading
        values = (self.totals.total, self.totals.low, self.totals.high)
        return ["—" if value is None else self.heading.text(value) for value in values]


@project_page(None)
def offline_page(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(OfflineDataset.objects.all(), request.user, project.code, code)
    definition: OfflineDefinition = job.shown.definition
    result = job.outputs().first()
    context = with_grid(request, browse(request, result)) if result else {}
    if not request.htmx:
        context |= job_header(request, job) | _logic(request, job, definition)
        lines = _lines(definition, result)
        figures = _figures(context, lines)
        headings = {heading.name: heading for heading in context.get("headings", [])}
        tags = tags_by_metric(request.user, result) if result else {}
        context["lines"] = [
            replace(
                each,
                heading=headings.get(each.name),
                totals=figures.get(each.name),
                tags=tags.get(each.name, ()),
            )
            for each in lines
        ]
    return page_or_part(request, "tags/offline.html", "catalog/_grid.html", context)


def _lines(definition: OfflineDefinition, result: Dataset | None) -> list[FieldLine]:
    if isinstance(definition, FormDefinition):
        return [_metric_line(metric, bool(definition.date)) for metric in definition.metrics]
    assert isinstance(definition, MappingDefinition | QueryDefinition)
    renamed = {each.name: gettext(", from {field}").format(field=each.field) for each in definition.fields}
    return [
        FieldLine(each.name, each.comment, f"{each.type}{renamed.get(each.name, '')}")
        for each in (datasets.headings(result)[1:] if result else [])
    ]


def _metric_line(metric: Metric, dated: bool) -> FieldLine:
    window = gettext(", {window}").format(window=windows.describe_in_sentence(metric.window)) if dated else ""
    what = gettext("{function} of {field}{window}").format(
        function=FUNCTIONS[metric.function], field=metric.field, window=window
    )
    return FieldLine(metric.name, metric.description, what, metric.function)


def _figures(context: dict[str, Any], lines: list[FieldLine]) -> dict[str, Totals]:
    if "snapshot" not in context:
        return {}
    try:
        return totals(
            context["snapshot"].relation, {each.name: each.function for each in lines}, preview_budget()
        )
    except UserError as error:
        context["no_totals"] = error
        return {}


def _logic(request: Request, job: OfflineDataset, definition: OfflineDefinition) -> dict[str, Any]:
    sources: dict[str, Dataset | None] = {}
    for use in job.kind.inputs(definition):
        if use.through and not sources[use.through]:
            continue
        try:
            sources[use.reference] = reading.find_dataset(request.user, job.project, use.reference)
        except access.NotFound:
            sources[use.reference] = None
    context = {
        "definition": definition,
        "sources": sources.items(),
        "method": METHODS[definition.method].label,
    }
    if isinstance(definition, QueryDefinition):
        return context | {
            "sql": definition.sql.rstrip().split("\n"),
            "parameters": definition.parameters.items(),
        }
    assert isinstance(definition, FormDefinition | MappingDefinition)
    types = {field.name: field.type for source in filter(None, sources.values()) for field in source.fields}
    return context | {"filter": definition.filter and in_words(definition.filter, types)}
