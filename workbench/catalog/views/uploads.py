from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_htmx.http import retarget

from workbench.catalog import uploads
from workbench.catalog.loading import outcome
from workbench.catalog.models import Upload
from workbench.catalog.orders import LoadOrder
from workbench.catalog.upload_form import UploadForm
from workbench.catalog.upload_handler import check_whole
from workbench.catalog.views.browsing import open_dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to, page_or_part


@project_page(None)
def choose_file(request: Request, project: Project) -> HttpResponse:
    """With `?table=`, the file is meant for that table, and a grant to write it is enough."""
    code = request.GET.get("table", "")
    table = open_dataset(request, project, code, Action.WRITE) if code else None
    if table is None:
        access.require_role(request.user, project, Role.DEVELOPER)
    context = {"table": table, "limit": settings.UPLOAD_BYTES, "error": ""}
    context["most"] = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    if request.method == "POST":
        try:
            files = sorted(request.FILES.getlist("file"), key=lambda file: file.name or "")
            check_whole(request)
            if not files:
                raise UserError(gettext("Choose a file."))
            upload = uploads.receive(request.user, project, files[0], LoadOrder(code=code), files[1:])
            return go_to(request, upload)
        except UserError as error:
            context["error"] = str(error)
    return page_or_part(request, "catalog/upload_new.html", "catalog/_upload_file.html", context)


@project_page(None)
def upload_page(request: Request, project: Project, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=upload_id, user=request.user)
    if upload.version:
        messages.success(request, outcome(request.user, upload.version))
        return go_to(request, upload.version.dataset)
    if upload.is_busy and request.htmx.trigger == "upload-progress":
        # A button that is replaced between its press and its release loses the click.
        return render(request, "catalog/_upload_progress.html", {"upload": upload})
    form = UploadForm(None, upload)
    if request.method == "POST":
        data = request.POST.copy()
        if "answer" in data and upload.question:
            data[upload.question["option"]] = data.get("answer", "")
        form = UploadForm(data, upload, loading="load" in data)
        if form.is_valid():
            with form.catching():
                uploads.request_work(upload, form.order, load=form.loading)
    context = {"upload": upload, "form": form}
    return retarget(page_or_part(request, "catalog/upload.html", "catalog/_upload.html", context), "#upload")


@require_POST
@project_page(None)
def discard(request: Request, project: Project, upload_id: UUID) -> HttpResponse:
    upload: Upload = get_object_or_404(project.uploads, pk=upload_id, user=request.user)
    if not uploads.discard(upload):
        return redirect(upload)
    messages.success(request, gettext("{upload} was discarded. Nothing was changed.").format(upload=upload))
    return redirect("datasets", project.code)
