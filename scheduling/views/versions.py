from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext

from scheduling import runs, undoing
from workbench.catalog import reading, writing
from workbench.catalog.views.browsing import open_dataset
from workbench.engine.errors import UserError
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to

SHOWN = 50


@project_page(None)
def restore(
    request: Request, project: Project, code: str, version_id: int, before: bool = False
) -> HttpResponse:
    """With `before`, it undoes that version's write, by restoring the one before it."""
    dataset, error = open_dataset(request, project, code, Action.WRITE), ""
    named = get_object_or_404(reading.versions(request.user, dataset), pk=version_id, dataset=dataset)
    version = writing.version_before(named) if before else named
    if version is None:
        raise Http404
    if request.method == "POST":
        seen = request.POST.get("seen", "")
        try:
            restored = undoing.restore(request.user, version, int(seen) if seen.isdecimal() else 0)
            messages.success(
                request,
                gettext(
                    "The rows of version {version_number} are back, as version {restored_number}."
                ).format(version_number=version.number, restored_number=restored.number),
            )
            return go_to(request, dataset.url("dataset_versions"))
        except UserError as refusal:
            error = str(refusal)
    dropped, visible = writing.dropped_by(version), runs.visible_runs(request.user)
    context = {
        "version": version,
        "undone": before and named,
        "current": writing.current_version(dataset, version.business_date),
        "dropped": [(each, visible.filter(written=each).first()) for each in dropped[:SHOWN]],
        "more": len(dropped[SHOWN:]),
        "error": error,
    }
    return render(request, "scheduling/_restore.html", context)
