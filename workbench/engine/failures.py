"""The ways in which executing a plan fails, in the same words on every engine."""

from pathlib import PurePath

from workbench.engine.errors import UserError

_QUOTED_LENGTH = 100


class Overflow(UserError):
    def __init__(self) -> None:
        super().__init__(
            "A sum overflows: it is too large for its type. "
            "Leave out the extreme values, or give the field a wider type."
        )


class OutOfMemory(UserError):
    def __init__(self, limit: int | None = None) -> None:
        allowed = f"its limit of {limit / 2**20:,.0f} MiB" if limit else "there is"
        super().__init__(f"The work needs more memory than {allowed}. Use fewer rows or fields.")


class UnreadableFile(UserError):
    def __init__(self, path: str | None = None) -> None:
        file = f"The data file {PurePath(path).name}" if path else "A data file"
        super().__init__(f"{file} is missing or damaged. Restore an earlier version, or load the data again.")


class BadValue(UserError):
    """A formula or a query cannot be computed."""


def quoted(value: str) -> str:
    return f"“{value[:_QUOTED_LENGTH]}{'…' * (len(value) > _QUOTED_LENGTH)}”"
