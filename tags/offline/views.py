from dataclasses import dataclass, field
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from scheduling.views.jobs import JobTable, job_header, listed
from tags.models import OfflineDataset, Tag
from tags.offline import windows
from tags.offline.definitions import FormDefinition
from tags.offline.logic import Metric
from tags.offline.metric_form import FUNCTIONS
from tags.offline.totals import Totals, totals
from tags.tagging.services import tags_by_metric
from workbench.catalog import reading
from workbench.catalog.views.browsing import browse, with_grid
from workbench.engine.errors import UserError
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
class MetricLine:
    metric: Metric
    heading: Heading | None
    totals: Totals | None
    tags: list[Tag] = field(default_factory=list)

    @property
    def function(self) -> str:
        return FUNCTIONS[self.metric.function]

    @property
    def window(self) -> str:
        return windows.describe_in_sentence(self.metric.window)

    @property
    def figures(self) -> list[str]:
        assert self.totals
        assert self.heading
        values = (self.totals.total, self.totals.low, self.totals.high)
        return ["—" if value is None else self.heading.text(value) for value in values]


@project_page(None)
def offline_page(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(OfflineDataset.objects.all(), request.user, project.code, code)
    definition: FormDefinition = job.shown.definition
    result = job.outputs().first()
    context = with_grid(request, browse(request, result)) if result else {}
    if not request.htmx:
        context |= job_header(request, job) | _logic(request, project, definition)
        figures = _figures(context, definition)
        headings = {heading.name: heading for heading in context.get("headings", [])}
        tags = tags_by_metric(request.user, result) if result else {}
        context["lines"] = [
            MetricLine(metric, headings.get(metric.name), figures.get(metric.name), tags.get(metric.name, []))
            for metric in definition.metrics
        ]
    return page_or_part(request, "tags/offline.html", "catalog/_grid.html", context)


def _figures(context: dict[str, Any], definition: FormDefinition) -> dict[str, Totals]:
    try:
        return (
            totals(context["snapshot"].relation, definition.metrics, preview_budget())
            if "snapshot" in context
            else {}
        )
    except UserError as error:
        context["no_totals"] = error
        return {}


def _logic(request: Request, project: Project, definition: FormDefinition) -> dict[str, Any]:
    try:
        source = reading.find_dataset(request.user, project, definition.source)
    except access.NotFound:
        source = None
    types = {field.name: field.type for field in source.fields} if source else {}
    return {
        "definition": definition,
        "source": source,
        "filter": definition.filter and in_words(definition.filter, types),
    }
