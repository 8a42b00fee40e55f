"""The pages of entity types. A type has a job only once someone has given it rules."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext

from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import job_header, listed
from tags.entities import suppression
from tags.entities.definition import EntityDefinition, job_code
from tags.entities.tag_conditions import tag_choices, tags_in_words
from tags.entities.type_form import TypeForm
from tags.models import EntityJob, OfflineDataset
from workbench.engine.errors import UserError, findings_of
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.htmx import page_or_part


@project_page(Role.VISITOR)
def entity_types(request: Request, project: Project) -> HttpResponse:
    ruled = {job.code: job.shown.definition for job in listed(EntityJob.objects.filter(project=project))}
    types = project.entity_types.annotate(
        tags=Count("traits", filter=Q(traits__job__kind_name="tag", traits__retired=False)),
        audiences=Count("traits", filter=Q(traits__job__kind_name="audience")),
    ).order_by("code")
    rows = [(each, ruled.get(job_code(each.code))) for each in types]
    return render(request, "tagging/entity_types.html", {"types": rows})


def _open(request: Request, code: str, action: Action) -> tuple[str, EntityJob | None]:
    """By the type's code, or by its job's."""
    project, type_code = request.project, code.removeprefix(job_code(""))
    if EntityJob.objects.filter(project=project, code=job_code(type_code)).exists():
        return type_code, access.find(
            EntityJob.objects.all(), request.user, project.code, job_code(type_code), action
        )
    access.require_role(request.user, project, Role.VISITOR if action is Action.VIEW else Role.DEVELOPER)
    return get_object_or_404(project.entity_types, code=type_code).code, None


@project_page(None)
def entity_type(request: Request, project: Project, code: str) -> HttpResponse:
    type_code, job = _open(request, code, Action.VIEW)
    definition = job.shown.definition if job else None
    if request.htmx:
        return render(request, "tagging/_census.html", _census(request, definition) if definition else {})
    visible = access.restrict(listed(project.jobs.all()), request.user, Action.VIEW)
    of_type = list(visible.filter(traits__entity_type__code=type_code))
    makers = visible.filter(pk__in=OfflineDataset.objects.values("pk"))
    members = {
        gettext("Tags"): [each for each in of_type if each.kind_name == "tag"],
        gettext("Offline datasets"): [
            each for each in makers if each.shown.data.get("entity", {}).get("type") == type_code
        ],
        gettext("Audiences"): [each for each in of_type if each.kind_name == "audience"],
    }
    context = {"type_code": type_code, "definition": definition, "members": members}
    if definition and definition.suppress:
        context["rule"] = tags_in_words(
            definition.suppress, tag_choices(request.user, project, type_code, Action.VIEW)
        )
    context |= job_header(request, job) if job else {}
    return render(request, "tagging/entity_type.html", context)


def _census(request: Request, definition: EntityDefinition) -> dict[str, Any]:
    try:
        found = suppression.census(request.user, request.project, definition, preview_budget(request))
    except UserError as error:
        causes = [each.message for each in findings_of(error)]
        return {"complaints": causes}
    return {"census": found, "definition": definition}


@project_page(None)
def entity_type_edit(request: Request, project: Project, code: str) -> HttpResponse:
    type_code, job = _open(request, code, Action.WRITE)
    values, action = request.POST.dict() or TypeForm.values_of(job), request.POST.get("action")
    if action == "table":
        values |= {"population_field": "", "population_date": ""}
    form = TypeForm(request.user, project, type_code, job, values, validate=action in ("count", "publish"))
    if form.is_valid():
        with form.catching():
            if action == "count":
                return render(request, "tagging/_census.html", _census(request, form.definition()))
            return lead_on(
                request, gate.submit(request.user, project, form.definition(), form.cleaned_data["stamp"])
            )
    if action == "count":
        return render(
            request, "tagging/_census.html", {"complaints": [gettext("Finish the form to see the count.")]}
        )
    context = {"job": job, "type_code": type_code, "form": form}
    return page_or_part(request, "tagging/entity_type_edit.html", "tagging/_entity_type_form.html", context)
