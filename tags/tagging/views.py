import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import job_header
from tags.entities.views import edit_details
from tags.models import OfflineDataset, Tag
from tags.offline import windows
from tags.offline.metric_form import FUNCTIONS
from tags.tagging import services
from workbench.catalog.views.browsing import browse, with_grid
from workbench.engine.errors import UserError
from workbench.engine.profiles import profile
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.charts import Chart
from workbench.ui.htmx import page_or_part
from workbench.ui.lists import NameColumn, listing


class TagTable(tables.Table):
    name = NameColumn()
    method = tables.Column("Method", accessor="shown__data__method", orderable=False)
    category = tables.Column("Category", accessor="shown__data__category", orderable=False)
    description = tables.Column(orderable=False)
    owner = tables.Column(order_by="owner__username")


@project_page(Role.VISITOR)
def tag_list(request: Request, project: Project) -> HttpResponse:
    found = (
        Tag.objects.filter(project=project).select_related("project", "owner", "published").order_by("name")
    )
    context = {"listing": listing(request, TagTable, found, ["name", "code", "description"])}
    return render(request, "tags/tag_list.html", context)


@require_POST
@project_page(Role.DEVELOPER)
def publish_metric(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(OfflineDataset.objects.all(), request.user, project.code, code)
    dataset, metric = get_object_or_404(job.outputs()), request.POST.get("metric", "")
    # A second click finds the first one's tag.
    for tag in services.tags_by_metric(request.user, dataset).get(metric, []):
        if tag.project == project:
            return redirect(tag)
    try:
        outcome = services.publish_metric(request.user, dataset, metric)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(job)
    return lead_on(request, outcome)


@project_page(None)
def tag_page(request: Request, project: Project, code: str) -> HttpResponse:
    tag = access.find(Tag.objects.all(), request.user, project.code, code)
    if (result := tag.outputs().first()) is None:
        return render(request, "tags/no_result.html", job_header(request, tag))
    context = with_grid(request, browse(request, result))
    if not request.htmx:
        context |= job_header(request, tag)
        makers = OfflineDataset.objects.filter(links__dataset=result.view_of, links__writes=True)
        maker = access.restrict(makers, request.user, Action.VIEW).first() if result.view_of else None
        if maker and maker.shown.definition.method == "form" and not tag.shown.definition.is_retired:
            metric = next(m for m in maker.shown.definition.metrics if m.name == tag.shown.definition.metric)
            context |= {"maker": maker, "metric": metric, "function": FUNCTIONS[metric.function]}
            context["window"] = windows.describe_in_sentence(metric.window)
        if "snapshot" in context:
            try:
                found = profile(context["snapshot"].relation, "value", preview_budget(request))
                context["chart"] = Chart(context["headings"][1], found)
            except UserError as error:
                context["no_chart"] = error
    return page_or_part(request, "tags/tag.html", "catalog/_grid.html", context)


@project_page(None)
def tag_edit(request: Request, project: Project, code: str) -> HttpResponse:
    return edit_details(
        request, access.find(Tag.objects.all(), request.user, project.code, code, Action.WRITE)
    )
