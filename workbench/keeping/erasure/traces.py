"""The places beside datasets that keep rows, or quote values."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from scheduling.models import Errand, LogLine, Run
from workbench.catalog import long_exports, records, uploads
from workbench.catalog.checks.models import Examination, Result
from workbench.catalog.erasing import digests
from workbench.catalog.erasing.screening import Screen
from workbench.catalog.models import BinEntry, Dataset, Export, Upload, Version
from workbench.projects import inbox
from workbench.projects.models import Project

LABELS = {
    "samples": _("Sample rows of data checks"),
    "quotes": _("Logs and errors that quoted the ID"),
    "exports": _("Prepared exports"),
    "uploads": _("Uploads that were not loaded yet"),
    "previews": _("Kept previews and trial runs"),
}
_QUOTED = re.compile("“([^“”]+)”")


def erase_samples(dataset: Dataset, screen: Screen) -> int:
    count, results = 0, Result.objects.filter(examination__dataset=dataset, rows__isnull=False)
    for result in results.select_related("examination"):
        tests = [(at, digests.among(erased)) for at, erased in screen.places(result.examination.fields)]
        kept = [row for row in result.rows or [] if not any(_is_among(row[at], test) for at, test in tests)]
        if gone := len(result.rows or []) - len(kept):
            Result.objects.filter(pk=result.pk).update(rows=kept)
            count += gone
    return count


def _is_among(text: str | None, is_erased: Callable[[str], bool]) -> bool:
    """A decimal or a float was kept with its zeros."""
    return text is not None and (is_erased(text) or is_erased(re.sub(r"\.0+$", "", text)))


def erase_quotes(projects: Collection[Project], is_erased: Callable[[str], bool]) -> int:
    """A message has a value, or a line of a file, between curly quotes."""
    lines = LogLine.objects.filter(run__job__project__in=projects, text__contains="“")
    failed = Run.objects.filter(job__project__in=projects, error__contains="“")
    places: list[tuple[QuerySet, str]] = [
        (lines, "text"),
        (failed, "steps"),
        (failed, "error"),
        (Version.objects.filter(dataset__project__in=projects), "report"),
        (Examination.objects.filter(dataset__project__in=projects, refusal__contains="“"), "refusal"),
        (BinEntry.objects.filter(project__in=projects), "frozen"),
    ]

    def blank(found: re.Match[str]) -> str:
        return "(erased)" if any(map(is_erased, {found[1], *found[1].split(", ")})) else found[0]

    def blanked(value: Any) -> Any:
        return json.loads(_QUOTED.sub(blank, records.to_json(value)))

    return sum(_rewrite(rows, name, blanked) for rows, name in places)


def _rewrite(rows: QuerySet, name: str, change: Callable[[Any], Any]) -> int:
    ids = [pk for pk, value in rows.values_list("pk", name).iterator() if change(value) != value]
    for pk in ids:
        with transaction.atomic():
            for value in (row := rows.model._base_manager.filter(pk=pk)).values_list(name, flat=True):
                row.update(**{name: change(value)})
    return len(ids)


def discard_exports(projects: Iterable[Project]) -> int:
    """All of them: an export can add other datasets' columns, and is made again in a moment."""
    exports = list(Export.objects.filter(dataset__project__in=projects))
    for export in exports:
        long_exports.discard(export)
    return len(exports)


def discard_uploads(projects: Iterable[Project], before: datetime) -> int:
    """A file cannot be edited where it waits. One that was loaded has left a sample of its rows."""
    count, found = 0, Upload.objects.filter(project__in=projects, created_at__lte=before)
    for upload in found.select_related("project", "user"):
        if uploads.discard(upload):
            text = f"Your upload {upload} was discarded, since an entity was erased. Upload it again."
            inbox.tell([upload.user], text, reverse("upload_new", args=[upload.project.code]))
            count += 1
    found.delete()
    return count


def discard_previews(projects: Collection[Project]) -> int:
    kinds = (model for model in apps.get_models() if issubclass(model, Errand))
    return sum(model._base_manager.filter(job__project__in=projects).delete()[0] for model in kinds)
