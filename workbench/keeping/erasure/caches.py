"""What is kept only for speed. None of it is served after an erasure, and this makes it go too."""

import shutil
import sys
from contextlib import suppress

from django.conf import settings

_seen = [0]


def empty() -> None:
    shutil.rmtree(settings.PARTIALS_ROOT, ignore_errors=True)
    (settings.HOME / "erased").touch()
    heed()


def heed(**_: object) -> None:
    """Every process asks before each request or task."""
    with suppress(FileNotFoundError):
        if (last := (settings.HOME / "erased").stat().st_mtime_ns) != _seen[0]:
            _seen[0] = last
            # A process that has not imported the data stack holds no rows.
            if cache := getattr(sys.modules.get("workbench.engine.indexes"), "Cache", None):
                cache.clear_all()
