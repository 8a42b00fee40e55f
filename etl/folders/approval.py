"""Which folders a project may use, and the only way from one to a path."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from etl.folders.models import ApprovedFolder
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.models import Project, User
from workbench.ui.words import term

Purpose = Literal["read", "write"]


def folders_for(project: Project, purpose: Purpose) -> QuerySet[ApprovedFolder]:
    """A development twin is approved on its own, so that a trial never delivers to production's folder."""
    return (project.readable_folders if purpose == "read" else project.writable_folders).all()


def find_folder(project: Project, code: str, purpose: Purpose) -> ApprovedFolder:
    if folder := folders_for(project, purpose).filter(code=code).first():
        return folder
    raise UserError(
        gettext(
            "There is no folder “{code}” that {project_code} may {purpose}. "
            "A site administrator approves folders in the Management Center."
        ).format(code=code, project_code=project.code, purpose=term(purpose))
    )


def path_in(folder: ApprovedFolder, relative: str = "") -> Path:
    """Refuses what `..`, an absolute path or a link would lead out of the folder. It need not exist."""
    root = Path(folder.path)
    try:
        if root.resolve() != root or not root.is_dir():
            raise UserError(
                gettext(
                    "The folder {folder} is gone, or has become a link. Tell a site administrator."
                ).format(folder=folder)
            )
        path = (root / relative).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        if isinstance(error, UserError):
            raise
        raise UserError(
            gettext("“{relative}” cannot be reached in the folder {folder}.").format(
                relative=relative, folder=folder
            )
        ) from None
    if not path.is_relative_to(root):
        raise UserError(
            gettext("“{relative}” leads out of the folder {folder}.").format(relative=relative, folder=folder)
        )
    return path


@transaction.atomic
def approve(
    user: User, folder: ApprovedFolder, readers: Iterable[Project] = (), writers: Iterable[Project] = ()
) -> ApprovedFolder:
    access.require_administrator(user)
    if ApprovedFolder.objects.filter(code=folder.code).exclude(pk=folder.pk).exists():
        raise Invalid([Finding(("code",), gettext("Another folder has this code."))])
    folder.path = str(_checked(folder.path))
    folder.save()
    folder.readers.set(readers)
    folder.writers.set(writers)
    who = [", ".join(each.code for each in side.all()) or "none" for side in (folder.readers, folder.writers)]
    audit.record(user, None, f"Approved the folder {folder.code}: read by {who[0]}; written by {who[1]}")
    return folder


@transaction.atomic
def withdraw(user: User, folder: ApprovedFolder) -> None:
    access.require_administrator(user)
    audit.record(user, None, f"Withdrew the folder {folder.code}")
    folder.delete()


def _checked(given: str) -> Path:
    def refusal(message: str) -> Invalid:
        return Invalid([Finding(("path",), message)])

    if not Path(given).is_absolute():
        raise refusal(gettext("Give the whole path, such as /srv/exchange/orders."))
    try:
        path = Path(given).resolve(strict=True)
        next(path.iterdir(), None)
    except (OSError, RuntimeError):
        raise refusal(
            gettext("There is no folder here that Tagloom can open. Make it on the server first.")
        ) from None
    if path.is_relative_to(settings.HOME) or settings.HOME.is_relative_to(path):
        raise refusal(gettext("This would expose Tagloom's own files. Choose a folder apart from them."))
    return path
