"""The folder of all shelves, which may be deleted at any time, and how it is kept within its size."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# Long enough for a weekly job.
KEPT_SECONDS = 8 * 24 * 3600


@dataclass(frozen=True)
class Cache:
    root: Path
    room: int
    """In bytes."""

    def trim(self) -> None:
        """Removes the shelves that are out of use, and the least recently used that leave no room."""
        shelves = []
        for folder in self.root.glob("*"):
            with suppress(OSError):
                size = sum(file.stat().st_size for file in folder.iterdir())
                shelves.append((folder.stat().st_mtime, size, folder))
        room = self.room
        for used, size, folder in sorted(shelves, reverse=True):
            if size > room or used < time.time() - KEPT_SECONDS:
                discard(folder)
            else:
                room -= size


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
