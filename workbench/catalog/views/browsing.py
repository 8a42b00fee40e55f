"""What the pages that show a dataset's rows have in common."""

from datetime import date
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import BadRequest

from workbench.catalog import datasets, discovery, reading, writing
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request
from workbench.projects.permissions.terms import rows_in_words
from workbench.ui.grid import build_grid


def open_dataset(request: Request, project: Project, code: str, action: Action = Action.VIEW) -> Dataset:
    return access.find(Dataset.objects.all(), request.user, project.code, code, action)


def open_rows(request: Request, project: Project, code: str) -> Dataset:
    """One of which the user may read something."""
    dataset = open_dataset(request, project, code)
    if access.limits_on(request.user, dataset) is None:
        raise access.refusal(request.user, Action.READ, dataset)
    return dataset


def chosen_snapshot(request: Request, dataset: Dataset) -> reading.Snapshot:
    """The rows that `?version=` or `?date=` ask for, or else the current ones."""
    try:
        version = int(request.GET.get("version") or 0)
        day = date.fromisoformat(request.GET["date"]) if request.GET.get("date") else None
    except ValueError:
        raise BadRequest from None
    if version:
        return reading.read_version(request.user, dataset, version)
    return reading.read(request.user, dataset, day)


def browse(request: Request, dataset: Dataset) -> dict[str, Any]:
    """The chosen rows and how to show them, or `no_rows`: why there are none to show."""
    context: dict[str, Any] = {"dataset": dataset, "headings": datasets.headings(dataset)}
    try:
        context["dates"] = reading.business_dates(request.user, dataset)
        snapshot = chosen_snapshot(request, dataset)
    except UserError as error:
        locked = isinstance(error, access.Forbidden) and discovery.reading_request(request.user, dataset)
        return context | {"no_rows": str(error), "locked": locked}
    version = snapshot.version
    if not snapshot.limits.is_whole:
        context["part"] = {
            "hidden": snapshot.limits.hidden(field.name for field in dataset.fields),
            "rows": rows_in_words(snapshot.limits, dataset),
            "request_url": discovery.reading_request(request.user, dataset),
        }
    return context | {
        "snapshot": snapshot,
        "version": version,
        "date_with_rows": None if version.rows else reading.latest_date_with_rows(request.user, dataset),
        "is_current": version == writing.current_version(dataset.stored, version.business_date),
        "headings": datasets.headings(dataset, snapshot.relation.fields),
        "has_lookups": any(heading.labels for heading in context["headings"]),
        # Later requests name the version, so that a commit meanwhile cannot mix two.
        "pin": urlencode({"version": version.pk}),
    }


def with_grid(request: Request, context: dict[str, Any]) -> dict[str, Any]:
    if "snapshot" not in context:
        return context
    snapshot: reading.Snapshot = context["snapshot"]
    macros = Macros(snapshot.version.business_date or snapshot.dataset.project.yesterday())
    suggestions = f"{snapshot.dataset.url('dataset_values')}?{context['pin']}"
    return context | {
        "grid": build_grid(request, snapshot.relation, context["headings"], macros, suggestions)
    }
