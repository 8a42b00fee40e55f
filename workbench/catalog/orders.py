from typing import Literal

from workbench.engine.definitions import Definition, Name
from workbench.engine.reading.options import ReadOptions

ADDING = ("append", "upsert", "partitions")
"""The modes that keep the table's structure, and some of its rows."""


class LoadOrder(Definition):
    """Where a file's rows go, and how the file is read. An upload fills it in step by step."""

    code: str = ""
    name: Name = ""
    mode: Literal["new", "replace", "append", "upsert", "partitions"] | None = None
    partition_by: list[str] | None = None
    """None keeps those that the table has."""
    match: list[str] = []
    """The fields that say which stored rows go. By default the primary key, or the partition fields."""
    again: bool = False
    """Whether to take a file that the table already has."""
    options: ReadOptions = ReadOptions()
