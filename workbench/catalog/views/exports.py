"""Downloads: at once, or from a worker if they are large."""

import tempfile
from contextlib import ExitStack
from typing import Any, BinaryIO
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from workbench.catalog import long_exports
from workbench.catalog.exports import check_fit, write_export
from workbench.catalog.models import Dataset, Export, Version
from workbench.catalog.reading import Snapshot
from workbench.catalog.views.browsing import chosen_snapshot, open_rows
from workbench.engine.disk import disk_errors
from workbench.engine.errors import UserError
from workbench.engine.exporting import FORMATS
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import Gate
from workbench.ui.htmx import page_or_part

DOWNLOADS = Gate(3, "downloads")


@project_page(None)
def download(request: Request, project: Project, code: str, format: str) -> HttpResponseBase:
    dataset, names = open_rows(request, project, code), "names" in request.GET
    if format not in FORMATS:
        raise Http404
    try:
        return send(request, chosen_snapshot(request, dataset), format, names)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(dataset)


def send(
    request: Request,
    snapshot: Snapshot,
    format: str,
    names: bool = False,
    shape: dict[str, Any] | None = None,
) -> HttpResponseBase:
    """`shape` says how a worker can make the same rows of the stored ones. Raises `UserError`."""
    check_fit(snapshot, format)
    if long_exports.is_long(snapshot, format):
        return redirect(long_exports.request_export(request.user, snapshot, format, names, shape))
    with DOWNLOADS, disk_errors(gettext("The file could not be written")), ExitStack() as unless_sent:
        # Written whole before it is sent, so that a failure is a message and never a short file.
        out = unless_sent.enter_context(tempfile.TemporaryFile(dir=settings.SCRATCH_ROOT))
        write_export(request.user, snapshot, format, out, names=names, bom=True)
        out.seek(0)
        unless_sent.pop_all()
    return _attachment(out, snapshot.dataset, snapshot.version, format)


@project_page(None)
def export_page(request: Request, project: Project, export_id: UUID) -> HttpResponse:
    export = _own_export(request, project, export_id)
    if request.method == "POST":
        long_exports.discard(export)
        return redirect(export.dataset)
    context = {"export": export, "filename": _filename(export.dataset, export.version, export.format)}
    if export.state == Export.State.READY and export.path.exists():
        context["size"] = export.path.stat().st_size
    return page_or_part(request, "catalog/export.html", "catalog/_export.html", context)


@project_page(None)
def export_file(request: Request, project: Project, export_id: UUID) -> HttpResponseBase:
    export = _own_export(request, project, export_id)
    if (version := long_exports.snapshot_of(export).version).withdrawn:
        messages.error(request, version.refusal)
        return redirect(export.dataset)
    if export.state != Export.State.READY or not export.path.exists():
        raise Http404
    return _attachment(export.path.open("rb"), export.dataset, export.version, export.format)


def _own_export(request: Request, project: Project, export_id: UUID) -> Export:
    return get_object_or_404(Export, pk=export_id, user=request.user, dataset__project=project)


def _filename(dataset: Dataset, version: Version, format: str) -> str:
    day = version.business_date
    return f"{dataset.code}{f'_{day}' if day else ''}.{format}"


def _attachment(file: BinaryIO, dataset: Dataset, version: Version, format: str) -> FileResponse:
    filename = _filename(dataset, version, format)
    return FileResponse(file, as_attachment=True, filename=filename, content_type=FORMATS[format])
