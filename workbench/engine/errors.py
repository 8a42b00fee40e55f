"""The errors that are written for users. Any other exception is a fault in Tagloom."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from workbench.engine.words import gettext

Place = tuple[str | int, ...]


class UserError(ValueError):
    """A refusal whose text names the cause and can be shown as it is."""


class Stopped(UserError):
    """The work was cancelled, or ran out of time."""


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a definition, and the path of keys that leads to it."""

    place: Place
    message: str
    span: tuple[int, int] | None = None
    """In a formula or a query, the offsets of the first character at fault and of the one after the last."""
    node: str = ""
    """The node that the message names first, if any."""
    cause: str = ""
    """What the message says of that node, for a page that has a better name for it."""

    def under(self, *place: str | int) -> "Finding":
        return replace(self, place=(*place, *self.place))

    def in_node(self, id: str) -> "Finding":
        message = gettext("Node “{id}”: {message}").format(id=id, message=self.message)
        return replace(self, message=message, node=id, cause=self.message)

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.place)
        return f"{path.removeprefix('.')}: {self.message}" if path else self.message


class Invalid(UserError):
    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        super().__init__("\n".join(map(str, self.findings)))


def findings_of(error: UserError) -> list[Finding]:
    return error.findings if isinstance(error, Invalid) else [Finding((), str(error))]


@contextmanager
def placed(*place: str | int) -> Iterator[None]:
    """Whatever is refused within is a finding at that place."""
    try:
        yield
    except UserError as error:
        raise Invalid(finding.under(*place) for finding in findings_of(error)) from None


def value_at(data: Any, place: Place) -> Any:
    """What was given where a finding is, or None."""
    try:
        for key in place:
            data = data[key]
    except (LookupError, TypeError):
        return None
    return data
