"""The bin. `scheduling.deleting` settles what may go in, and `scheduling.undeleting` what may come out."""

from collections.abc import Sequence

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from workbench.catalog import files
from workbench.catalog.bin import freezing
from workbench.catalog.models import BinEntry, Dataset, StoredFile
from workbench.projects import access, audit
from workbench.projects.models import AccessRequest, Grantable, Project, Role, User


def put(entry: BinEntry, assets: Sequence[Grantable], *more: QuerySet) -> None:
    """Saves the entry, with the assets, their grants, and all that hangs on them or on `more`."""
    roots = list(more)
    for model in {asset._meta.concrete_model for asset in assets}:
        assert model
        assert issubclass(model, Grantable)
        ids, kind = (
            [each.pk for each in assets if isinstance(each, model)],
            ContentType.objects.get_for_model(model),
        )
        roots += [
            model._base_manager.filter(pk__in=ids),
            access.stored_grants_on(model, ids),
            AccessRequest.objects.filter(content_type=kind, object_id__in=ids),
        ]
    entry.frozen = freezing.freeze(roots)
    entry.save()
    Dataset.objects.filter(pk__in=[each.pk for each in assets if isinstance(each, Dataset)]).update(bin=entry)


def take_out(entry: BinEntry) -> None:
    Dataset.with_binned.filter(bin=entry).update(bin=None)
    freezing.thaw(entry.frozen)
    BinEntry.objects.filter(pk=entry.pk).delete()


def listed() -> QuerySet[BinEntry]:
    return BinEntry.objects.defer("frozen").select_related("project", "deleted_by").order_by("-pk")


def theirs(user: User) -> QuerySet[BinEntry]:
    """Those that they may restore, or delete for good. A deleted project has no members left."""
    if user.is_superuser:
        return listed()
    own = (Q(owner=user) | Q(deleted_by=user)) & Q(project__in=access.projects_of(user, Role.DEVELOPER))
    administered = Q(project__in=access.projects_of(user, Role.ADMIN))
    return listed().filter(own | administered | Q(kind=BinEntry.PROJECT, deleted_by=user))


def require_theirs(user: User, entry: BinEntry) -> None:
    if not BinEntry.objects.filter(pk=entry.pk).exists():
        raise access.NotFound(_("It is no longer in the bin."))
    if not theirs(user).filter(pk=entry.pk).exists():
        raise access.Forbidden(
            _("Only its owner, whoever deleted it, or an admin of the project may do this.")
        )


@transaction.atomic
def delete_for_good(user: User, entry: BinEntry) -> None:
    require_theirs(user, entry)
    where = None if entry.kind == BinEntry.PROJECT else entry.project
    audit.record(user, where, f"Deleted {entry} for good")
    purge(entry)


@transaction.atomic
def purge(entry: BinEntry) -> None:
    projects = projects_in(entry) if entry.kind == BinEntry.PROJECT else []
    doomed = BinEntry.objects.filter(Q(pk=entry.pk) | Q(project__in=projects)).defer("frozen")
    datasets = Dataset.with_binned.filter(bin__in=doomed)
    names = list(StoredFile.objects.filter(dataset__in=datasets).values_list("name", flat=True))
    files.release(names)
    Dataset.with_binned.filter(view_of__in=datasets).update(view_of=None)
    datasets.delete()
    doomed.delete()
    for project in reversed(projects):
        project.delete()
    transaction.on_commit(lambda: files.remove(names))


def projects_in(entry: BinEntry) -> list[Project]:
    """The deleted project, and then its development twin."""
    return [entry.project, *Project._base_manager.filter(production=entry.project)]
