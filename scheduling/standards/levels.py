from collections.abc import Mapping, Sequence

from django.db import transaction

from scheduling.standards.standard import Level, Standard
from workbench.projects import access, audit
from workbench.projects.models import Project, Role, User


def all_standards() -> Sequence[Standard]:
    from scheduling.standards.rules import STANDARDS  # SQLGlot is slow to import.

    return STANDARDS


@transaction.atomic
def set_levels(user: User, project: Project, levels: Mapping[str, Level]) -> None:
    home = Project.objects.get(pk=project.home.pk)
    access.require_role(user, home, Role.ADMIN)
    for each in all_standards():
        if (before := each.level_in(home)) != (level := levels.get(each.code, before)):
            home.standards[each.code] = level.value
            audit.record(user, home, f"Changed the coding standard “{each.title}” from {before} to {level}")
    home.save(update_fields=["standards"])
