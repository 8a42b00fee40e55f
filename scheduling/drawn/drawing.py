"""What the page of any drawn job is given."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from scheduling.drawn.definition import DrawnDefinition
from scheduling.models import Job
from workbench.catalog import discovery, folders
from workbench.catalog.models import Dataset
from workbench.projects.models import User

EXACT_IN_JAVASCRIPT = 2**53


def document(definition: DrawnDefinition, nodes: list[dict[str, Any]]) -> dict[str, Any]:
    header = {key: value for key, value in definition.dump().items() if key not in ("nodes", "notes")}
    notes = [note.model_dump(mode="json") for note in definition.notes]
    return {"header": exact(header), "nodes": nodes, "notes": notes}


def exact(value: Any) -> Any:
    """Long integers travel as text, which every setting reads as the same value."""
    if isinstance(value, dict):
        return {key: exact(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(exact, value))
    return str(value) if isinstance(value, int) and abs(value) > EXACT_IN_JAVASCRIPT else value


def offers(user: User, job: Job) -> dict[str, Any]:
    """What an editor needs beyond a reader."""
    return {
        "stamp": job.stamp,
        "datasets": sources(user, job),
        "folders": folders.folders_of(job.project),
        "maxNodes": settings.CANVAS_NODES,
    }


def sources(user: User, job: Job) -> list[dict[str, str]]:
    own = set(job.own_outputs())
    return [
        {"value": each.reference_from(job.project), "text": each.name} | ({"requestUrl": url} if url else {})
        for each, url in discovery.on_offer(user)
        if each not in own
    ]


def choices(datasets: QuerySet[Dataset], job: Job) -> list[dict[str, str]]:
    ordered = datasets.select_related("project").order_by("project__name", "name")
    return [{"value": each.reference_from(job.project), "text": each.name} for each in ordered]
