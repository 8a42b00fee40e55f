"""What a check has to say: a list of the things that it looked at, each with its findings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext_noop

from workbench.engine.errors import Finding
from workbench.ui.words import Words

_NAMED_IN_WORDS = ("sql", "template", "depends", "nodes")


class Verdict(StrEnum):
    """From the best to the worst."""

    SUCCESS = gettext_noop("Success")
    WARNING = gettext_noop("Warning")
    WAITING = gettext_noop("Waiting")
    FAILED = gettext_noop("Failed")

    @property
    def stops(self) -> bool:
        return self in (Verdict.WAITING, Verdict.FAILED)


@dataclass(frozen=True)
class Remedy:
    """A button that opens a dialog."""

    label: str
    url: str


@dataclass(frozen=True)
class Line:
    cells: Sequence[Words]
    findings: Sequence[Finding] = ()
    """Each says where, and how to mend it."""
    severity: Verdict = Verdict.FAILED
    """The verdict, if there are findings."""
    remedy: Remedy | None = None

    @property
    def verdict(self) -> Verdict:
        return self.severity if self.findings else Verdict.SUCCESS

    @property
    def causes(self) -> list[str]:
        """As a page says them: without a definition file's keys, where the words say the place."""
        return [
            each.message if each.span or (each.place and each.place[0] in _NAMED_IN_WORDS) else str(each)
            for each in self.findings
        ]


class Report:
    """`summary` is what to say if there are no lines. `more` gives lines that decide nothing, to show."""

    def __init__(
        self,
        columns: Sequence[Words],
        lines: Iterable[Line],
        summary: str = "",
        remedy: Remedy | None = None,
        more: Callable[[], Iterable[Line]] = tuple,
    ) -> None:
        self.columns, self.lines, self.summary, self.remedy = columns, list(lines), summary, remedy
        self._more = more

    def in_full(self) -> "Report":
        return Report(self.columns, [*self.lines, *self._more()], self.summary, self.remedy)

    @property
    def verdict(self) -> Verdict:
        return max((line.verdict for line in self.lines), key=list(Verdict).index, default=Verdict.SUCCESS)

    @property
    def blocking(self) -> list[Finding]:
        return [finding for line in self.lines if line.verdict.stops for finding in line.findings]

    @property
    def warnings(self) -> list[Finding]:
        return [each for line in self.lines if line.verdict is Verdict.WARNING for each in line.findings]
