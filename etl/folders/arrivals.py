"""The files that lie in an approved folder, and a steady copy of each."""

import os
import shutil
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from django.utils import timezone

from etl.folders.approval import path_in
from etl.folders.models import ApprovedFolder
from workbench.engine.disk import disk_errors

_UNFINISHED = (".part", ".partial", ".filepart", ".tmp", ".temp", ".crdownload", "~")


@dataclass(frozen=True, order=True)
class Arrival:
    modified: int
    name: str
    """From the approved folder."""
    size: int

    def is_quiet(self, seconds: int) -> bool:
        """The clock of a file server may be ahead of ours."""
        return abs(timezone.now().timestamp() - self.modified / 1e9) >= seconds


def arrivals(folder: ApprovedFolder, subfolder: str, pattern: str) -> list[Arrival]:
    """The oldest first. Links, hidden files and those that are named as unfinished do not count."""
    place, found = path_in(folder, subfolder), []
    with disk_errors(f"“{subfolder or folder}” could not be listed"), os.scandir(place) as entries:
        for entry in entries:
            name = entry.name.casefold()
            is_meant = not name.startswith((".", "~$")) and not name.endswith(_UNFINISHED)
            if is_meant and fnmatchcase(name, pattern.casefold()) and entry.is_file(follow_symlinks=False):
                stat, relative = entry.stat(follow_symlinks=False), Path(entry.path).relative_to(folder.path)
                found.append(Arrival(stat.st_mtime_ns, str(relative), stat.st_size))
    return sorted(found)


def copy_steady(folder: ApprovedFolder, arrival: Arrival, to: Path) -> bool:
    """False if it has changed since it was listed."""
    with open(_open_inside(folder, arrival.name), "rb") as file, to.open("wb") as out:
        shutil.copyfileobj(file, out)
        stat = os.fstat(file.fileno())
    return (stat.st_mtime_ns, stat.st_size) == (arrival.modified, arrival.size)


def _open_inside(folder: ApprovedFolder, relative: str) -> int:
    """Step by step, so that a link that has taken the place of any step since is not followed."""
    descriptor = os.open(path_in(folder), os.O_RDONLY | os.O_NOFOLLOW)
    for part in Path(relative).parts:
        parent = descriptor
        try:
            descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        finally:
            os.close(parent)
    return descriptor
