from typing import Literal

from django.utils.translation import gettext
from pydantic import Field, field_validator

from scheduling.definitions import JobDefinition
from workbench.engine.definitions import Code
from workbench.engine.errors import UserError
from workbench.engine.reading.options import ReadOptions


class FolderLoadDefinition(JobDefinition):
    folder: Code
    subfolder: str = Field(default="", max_length=400)
    pattern: str = Field(default="*", min_length=1, max_length=200)
    table: Code
    mode: Literal["append", "upsert", "partitions", "replace"] = "append"
    by: list[str] = []
    options: ReadOptions = ReadOptions()
    """They go before those with which the table's last upload was read."""
    quiet_seconds: int = Field(default=60, ge=0, le=86_400)
    """A file that has changed since then may still be being written."""
    bad_files: Literal["stop", "skip"] = "stop"
    """Stopping keeps the jobs that read the table from computing on a part of its rows."""

    @field_validator("pattern")
    @classmethod
    def _name_files(cls, pattern: str) -> str:
        if "/" in pattern:
            raise UserError(
                gettext("A pattern names files, such as orders_*.csv. Give their subfolder apart.")
            )
        return pattern
