"""The SQL in a definition, as the checks that are for SQL alone see it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext

from workbench.engine.errors import Finding, Place

CODE_LENGTH = 100_000


@dataclass(frozen=True)
class Query:
    text: str
    start: int
    """Its offset in the code."""
    tables: Mapping[str, str]
    """The datasets that it reads, as references, by their spelling in lower case."""
    writes: bool
    """Whether its result is stored."""


@dataclass(frozen=True)
class Code(ABC):
    place: Place
    text: str

    @abstractmethod
    def faults(self) -> list[Finding]:
        """Of syntax."""

    @abstractmethod
    def queries(self) -> list[Query]:
        """Asked only of code that has no faults."""

    def unassigned(self) -> dict[str, Finding]:
        """The parameters that it must give a value, and does not."""
        return {}

    def finding(self, message: str, span: tuple[int, int]) -> Finding:
        line = self.text.count("\n", 0, span[0]) + 1
        return Finding(self.place, gettext("Line {line}: {message}").format(line=line, message=message), span)


def too_long(text: str) -> str:
    return gettext(
        "Code has at most {code_length:,} characters; this has {count:,}. Split it into several jobs."
    ).format(code_length=CODE_LENGTH, count=len(text))
