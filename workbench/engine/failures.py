"""The ways in which executing a plan fails, in the same words on every engine."""

from pathlib import PurePath

from workbench.engine.errors import UserError
from workbench.engine.words import gettext

_QUOTED_LENGTH = 100


class Overflow(UserError):
    def __init__(self) -> None:
        super().__init__(
            gettext(
                "A sum overflows: it is too large for its type. "
                "Leave out the extreme values, or give the field a wider type."
            )
        )


class OutOfMemory(UserError):
    def __init__(self, limit: int | None = None) -> None:
        allowed = (
            gettext("its limit of {limit:,.0f} MiB").format(limit=limit / 2**20)
            if limit
            else gettext("there is")
        )
        super().__init__(
            gettext("The work needs more memory than {allowed}. Use fewer rows or fields.").format(
                allowed=allowed
            )
        )


class UnreadableFile(UserError):
    def __init__(self, path: str | None = None) -> None:
        file = (
            gettext("The data file {name}").format(name=PurePath(path).name)
            if path
            else gettext("A data file")
        )
        super().__init__(
            gettext(
                "{file} is missing or damaged. Restore an earlier version, or load the data again."
            ).format(file=file)
        )


class BadValue(UserError):
    """A formula or a query cannot be computed."""


def quoted(value: str) -> str:
    return f"“{value[:_QUOTED_LENGTH]}{'…' * (len(value) > _QUOTED_LENGTH)}”"
