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
    listed = set(StoredFile.objects.values_list("name", flat=True))
    count = files.remove([path.name for path in _idle(settings.DATA_ROOT, _STORED, listed, before)])
    uploaded = {path.name for upload in Upload.objects.only("more") for path in upload.paths}
    for path in _idle(settings.UPLOAD_ROOT, _UPLOADED, uploaded, before):
        path.unlink(missing_ok=True)
        count += 1
    return count


def _idle(folder: Path, ours: re.Pattern[str], listed: set[str], before: float) -> Iterator[Path]:
    for path in folder.iterdir():
        if ours.fullmatch(path.name) and path.name not in listed:
            with suppress(FileNotFoundError):
                # A twin's new hard link has its source's time of modification, but a new time of change.
                if max((status := path.stat()).st_mtime, status.st_ctime) < before:
                    yield path
