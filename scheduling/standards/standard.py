from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import TextChoices

from workbench.engine.language.tokens import Span
from workbench.projects.models import Project

if TYPE_CHECKING:
    from scheduling.standards.scans import Scan

Breach = tuple[str, Span]
"""What was found, and where in the query."""
Finder = Callable[["Scan"], Iterable[Breach]]


class Level(TextChoices):
    OFF = "off"
    WARNING = "warning"
    BLOCKING = "blocking"


@dataclass(frozen=True)
class Standard:
    code: str
    title: str
    default: Level
    why: str
    mend: str
    find: Finder

    def level_in(self, project: Project) -> Level:
        return Level(project.home.standards.get(self.code, self.default))


def standard(title: str, default: Level, why: str, mend: str) -> Callable[[Finder], Standard]:
    """The function's name is the code under which projects store their level, so it never changes."""
    return lambda find: Standard(find.__name__, title, default, why, mend, find)
