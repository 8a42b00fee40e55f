import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scheduling import publishing
from scheduling.forms import JobForm
from scheduling.views.jobs import announce, job_header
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
    dataset = tables.Column("Offline dataset", accessor="published__definition__dataset", orderable=False)
    metric = tables.Column("Metric", accessor="published__definition__metric", orderable=False)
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
        publication = services.publish_metric(request.user, dataset, metric)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(job)
    announce(request, publication)
    return redirect(publication.job)


@project_page(None)
def tag_page(request: Request, project: Project, code: str) -> HttpResponse:
    tag = access.find(Tag.objects.all(), request.user, project.code, code)
    result = tag.outputs().get()
    context = with_grid(request, browse(request, result))
    if not request.htmx:
        context |= job_header(request, tag)
        makers = OfflineDataset.objects.filter(links__dataset=result.view_of, links__writes=True)
        if maker := access.restrict(makers, request.user, Action.VIEW).first():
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
    tag = access.find(Tag.objects.all(), request.user, project.code, code, Action.WRITE)
    form = JobForm(request.POST or None, project, tag, JobForm.values_of(tag, request.user), noun="Tag")
    if form.is_valid():
        with form.catching():
            definition = tag.kind.definition.parse(tag.shown.data | form.header())
            announce(
                request, publishing.publish(request.user, project, definition, form.cleaned_data["stamp"])
            )
            return redirect(tag)
    return render(request, "tags/tag_edit.html", {"job": tag, "form": form})
