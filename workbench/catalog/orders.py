from typing import Literal

from workbench.engine.definitions import Definition, Name
from workbench.engine.reading.options import ReadOptions


class LoadOrder(Definition):
    """Where a file's rows go, and how the file is read. An upload fills it in step by step."""

    code: str = ""
    name: Name = ""
    mode: Literal["new", "replace", "append"] | None = None
    partition_by: list[str] | None = None
    """None keeps those that the table has."""
    options: ReadOptions = ReadOptions()
