"""The namespace that a project's jobs and datasets share."""

from collections.abc import Container
from itertools import count

from django.utils.translation import gettext

from workbench.engine.errors import UserError
from workbench.engine.names import check_code
from workbench.projects.models import Project, TakenCode

LOADED_TABLE = "a loaded table"


def check_free(project: Project, code: str, holder: str | None = None) -> None:
    taken = TakenCode.objects.filter(project=project, code=check_code(code)).first()
    if taken and taken.holder != holder:
        raise UserError(
            gettext("The code {project_code}.{code} is taken by {holder}. Choose another.").format(
                project_code=project.code, code=code, holder=taken.holder
            )
        )


def take(project: Project, code: str, holder: str) -> None:
    TakenCode.objects.get_or_create(project=project, code=check_code(code), defaults={"holder": holder})
    check_free(project, code, holder)


def release(project: Project, code: str) -> None:
    TakenCode.objects.filter(project=project, code=code).delete()


def taken_codes(project: Project) -> set[str]:
    return set(TakenCode.objects.filter(project=project).values_list("code", flat=True))


def first_free(wanted: str, taken: Container[str]) -> str:
    return next(code for n in count(1) if (code := wanted if n == 1 else f"{wanted}_{n}") not in taken)


def split_reference(reference: str, project: Project) -> tuple[str, str]:
    project_code, _, code = reference.rpartition(".")
    return project_code or project.code, code
