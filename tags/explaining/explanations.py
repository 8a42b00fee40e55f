"""One step of a "why": what is stored of an entity, and the reasons just beneath it."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from django.core.paginator import Page
from django.utils.translation import gettext, gettext_noop

from scheduling.models import Run
from workbench.ui.grid import Rows


class Truth(StrEnum):
    YES = "Yes"
    NO = "No"
    UNKNOWN = gettext_noop("No value")
    HIDDEN = gettext_noop("Not shown")
    """It rests on something that the viewer may not read, or that is no longer kept."""

    @classmethod
    def of(cls, truth: bool | None) -> "Truth":
        return cls.UNKNOWN if truth is None else cls.YES if truth else cls.NO


@dataclass
class Reason:
    text: str
    truth: Truth | None = None
    fact: str = ""
    reasons: list["Reason"] = field(default_factory=list)
    unfolds: str = ""
    """The full name of the tag or audience that explains it further."""


@dataclass
class Explanation:
    answer: str
    day: date | None = None
    is_member: bool | None = None
    how: str = ""
    reasons: list[Reason] = field(default_factory=list)
    code: str = ""
    """A formula or a query."""
    warnings: list[str] = field(default_factory=list)
    run: Run | None = None
    rows: Rows | None = None
    page: Page | None = None
    rows_are: str = ""

    def disagree(self) -> None:
        self.warnings.append(
            gettext(
                "These reasons do not give the stored result, which stands. "
                "A global parameter or a calendar may have changed since it was made."
            )
        )
