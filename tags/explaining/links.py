"""The ways to one entity's page."""

from dataclasses import replace
from typing import Any

from django.urls import reverse

from scheduling.models import Job
from tags.models import EntityType, Traits
from workbench.projects import access
from workbench.projects.models import User
from workbench.projects.pages import Request
from workbench.ui.cells import Heading

TYPES_OFFERED = 10


def linked(heading: Heading, project_code: str, type_code: str, **query: object) -> Heading:
    """Its cells lead to the entities that they name."""
    url = reverse("entity_search", args=[project_code, type_code], query=query | {"id": ""})
    return replace(heading, link=url, is_identifier=True)


def with_links(request: Request, job: Job, context: dict[str, Any]) -> dict[str, Any]:
    """What `browse` gives of a tag or an audience, with each ID leading to the reason for its row."""
    type_code = Traits.objects.filter(job=job).values_list("entity_type__code", flat=True).first()
    if not (request.role and type_code and "version" in context):
        return context
    query = {"why": job.code, "date": context["version"].business_date}
    headings = [
        linked(each, job.project.code, type_code, **query) if each.name == "id" else each
        for each in context["headings"]
    ]
    return context | {"headings": headings}


def types_to_search(user: User) -> list[EntityType]:
    found = EntityType.objects.filter(project__in=access.projects_of(user), traits__isnull=False).distinct()
    return list(found.select_related("project").order_by("project__name", "code")[:TYPES_OFFERED])
