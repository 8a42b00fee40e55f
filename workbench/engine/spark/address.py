"""Where a cluster is, and how it reaches the data files."""

from dataclasses import dataclass, field
from pathlib import Path

FOLDER_PREFIX = "spark-"
"""Begins the name of each session's folder among the data files."""


@dataclass(frozen=True)
class Address:
    name: str
    url: str
    """As in sc://host:15002."""
    root: Path
    """The folder of data files, as the worker sees it."""
    remote_root: str = ""
    """The same folder as the cluster sees it, if that is under another path."""
    uses_tls: bool = False
    token: str = field(default="", repr=False)

    def remote(self, path: Path) -> str:
        root = self.remote_root or str(self.root)
        place = "/".join([root.rstrip("/"), *path.relative_to(self.root).parts])
        # A bare path would be on the cluster's default file system, which may be HDFS.
        return f"file:{place}" if place.startswith("/") else place
