"""The dialog that deletes a job or a table, and names what depends on it."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from scheduling import deleting
from scheduling.lineage import name_for, readers_of
from scheduling.models import Job
from scheduling.views.jobs import open_job
from workbench.catalog.models import Dataset
from workbench.catalog.views.browsing import open_dataset
from workbench.engine.errors import UserError
from workbench.projects.access import Action
from workbench.projects.models import Asset, Project
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to


@project_page(None)
def delete(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code, Action.OWN)
    return _confirm_deletion(request, job, list(job.own_outputs()), deleting.delete_job, job.kind.list_view)


@project_page(None)
def delete_table(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.OWN)
    return _confirm_deletion(request, dataset, [dataset], deleting.delete_table, "datasets")


def _confirm_deletion(
    request: Request, asset: Asset, doomed: list[Dataset], delete: Callable[..., list[str]], list_view: str
) -> HttpResponse:
    readers = [name_for(request.user, reader) for reader in readers_of(doomed)]
    if isinstance(asset, Job):
        readers = list(
            dict.fromkeys(readers + [name_for(request.user, other) for other in asset.kind.heeded(asset)])
        )
    context = {
        "asset": asset,
        "readers": readers,
        "doomed": [d for d in doomed if not d.view_of],
        "error": "",
    }
    if request.method == "POST":
        try:
            notes = delete(request.user, asset)
            messages.success(
                request, " ".join([gettext("%(name)s is in the bin.") % {"name": asset.name}, *notes])
            )
            return go_to(request, list_view, request.project.code)
        except UserError as error:
            context["error"] = str(error)
    return render(request, "scheduling/_delete.html", context)
