"""Folders under Data. A folder is a path, and exists for as long as a dataset is in it."""

from itertools import accumulate

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project

MAX_DEPTH = 6


def check_path(path: str) -> str:
    names = [name.strip() for name in path.split("/") if name.strip()]
    if len(names) > MAX_DEPTH or any(len(name) > NAME_LENGTH for name in names):
        raise UserError(
            gettext(
                "Folders nest {max_depth} deep at most, and a name has at most {name_length} characters."
            ).format(max_depth=MAX_DEPTH, name_length=NAME_LENGTH)
        )
    return "/".join(names)


def folders_of(project: Project) -> list[str]:
    used = project.datasets.exclude(folder="").values_list("folder", flat=True).distinct()
    return sorted({above for path in used for above in accumulate(path.split("/"), "{}/{}".format)})


def within(datasets: QuerySet, folder: str) -> QuerySet:
    return datasets.filter(Q(folder=folder) | Q(folder__startswith=f"{folder}/")) if folder else datasets
