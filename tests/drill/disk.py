"""A disk that can be filled: a small tmpfs, and never the real one."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SIZE = 128 * 2**20


@dataclass(frozen=True)
class Disk:
    path: Path

    @property
    def can_fill(self):
        return self.path.is_mount() and shutil.disk_usage(self.path).total == SIZE

    @contextmanager
    def full(self):
        """Call what it gives to take whatever room has come free meanwhile."""
        assert self.can_fill

        def fill():
            with suppress(OSError):
                while True:
                    ballast.write(bytes(2**20))

        with tempfile.TemporaryFile(dir=self.path, buffering=0) as ballast:
            fill()
            yield fill


@contextmanager
def small_disk(path):
    """An ordinary folder, for an account that may not mount."""
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE},mode=700", "drill", path], check=False)
    try:
        yield Disk(path)
    finally:
        if path.is_mount():
            subprocess.run(["umount", "--lazy", path], check=True)
