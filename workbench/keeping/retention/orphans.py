"""Files that no record names: those of expired versions, and those that killed work left behind."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings

from workbench.catalog import files
from workbench.catalog.models import StoredFile, Upload
from workbench.keeping import formats

_STORED, _UPLOADED = re.compile(r"[0-9a-f]{32}\.parquet"), re.compile(r"[0-9a-f]{32}(\.\d+)?")


def grace() -> timedelta:
    """No run, load, export or page works for so long, so none can still be writing or reading such a file."""
    return timedelta(seconds=max(2 * settings.RUN_SECONDS, 4 * 3600))


def remove(now: datetime) -> int:
    if not formats.is_paired():
        return 0
    before = (now - grace()).timestamp()
    # The names come before the times, since a file is touched before its record goes.
    idle = [path for path in unlisted() if _is_idle(path, before)]
    for path in (uploaded := [path for path in idle if path.parent == settings.UPLOAD_ROOT]):
        path.unlink(missing_ok=True)
    return len(uploaded) + files.remove([path.name for path in idle if path.parent == settings.DATA_ROOT])


def unlisted() -> Iterator[Path]:
    stored = set(StoredFile.objects.values_list("name", flat=True))
    uploaded = {path.name for upload in Upload.objects.only("more") for path in upload.paths}
    for folder, ours, listed in (
        (settings.DATA_ROOT, _STORED, stored),
        (settings.UPLOAD_ROOT, _UPLOADED, uploaded),
    ):
        yield from (
            path for path in folder.iterdir() if ours.fullmatch(path.name) and path.name not in listed
        )


def _is_idle(path: Path, before: float) -> bool:
    with suppress(FileNotFoundError):
        # A twin's new hard link has its source's time of modification, but a new time of change.
        return max((status := path.stat()).st_mtime, status.st_ctime) < before
    return False
