from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from workbench.engine.language.tokens import Span
from workbench.projects.models import Project
from workbench.ui.words import Words

if TYPE_CHECKING:
    from scheduling.standards.scans import Scan

Breach = tuple[str, Span]
"""What was found, and where in the query."""
Finder = Callable[["Scan"], Iterable[Breach]]


class Level(TextChoices):
    OFF = "off", _("Off")
    WARNING = "warning", _("Warning")
    BLOCKING = "blocking", _("Blocking")


@dataclass(frozen=True)
class Standard:
    code: str
    title: Words
    default: Level
    why: Words
    mend: Words
    find: Finder

    def level_in(self, project: Project) -> Level:
        return Level(project.home.standards.get(self.code, self.default))


def standard(title: Words, default: Level, why: Words, mend: Words) -> Callable[[Finder], Standard]:
    """The function's name is the code under which projects store their level, so it never changes."""
    return lambda find: Standard(find.__name__, title, default, why, mend, find)
