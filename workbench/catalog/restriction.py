"""Data never becomes readable by more people through being derived."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext

from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import Project, Role, User


def closed_sources(project: Project, sources: Iterable[Dataset]) -> list[Dataset]:
    """Those that not every developer of the project can read."""
    current = list(Dataset.objects.filter(pk__in=[source.pk for source in sources]).select_related("project"))
    # Their role opens the project's own tables to all of them.
    opened = {source.pk for source in current if not source.restricted}
    if foreign := {source.pk for source in current if source.project_id != project.pk} & opened:
        roles = Role.DEVELOPER.and_above()
        for user in access.people().filter(memberships__project=project, memberships__role__in=roles):
            readable = access.restrict(Dataset.objects.filter(pk__in=foreign), user, Action.READ)
            opened -= foreign.difference(readable.values_list("pk", flat=True))
    return [source for source in current if source.pk not in opened]


def check_keeper(
    owner: User, table: Dataset, sources: Iterable[Dataset], secrets: Sequence[str] = ()
) -> None:
    """A table that closes stays open to its owner alone, who must then be the owner of the job."""
    if table.owner != owner and (closed := [*closed_sources(table.project, sources), *secrets]):
        raise UserError(
            gettext(
                "Not every developer can read {closed}, so what is made from it goes only into a table whose "
                "owner is {owner_username}. That of {table} is {other_owner_username}."
            ).format(
                closed=closed[0],
                owner_username=owner.username,
                table=table,
                other_owner_username=table.owner.username,
            )
        )


def inherit_restriction(dataset: Dataset, sources: Iterable[Dataset], secrets: Sequence[str] = ()) -> None:
    """Called with every commit. A closed dataset stays closed, as its old versions stay readable.

    `secrets` names the restricted values, other than rows, that it is made with.
    """
    closed = secrets or closed_sources(dataset.project, sources)
    if closed and Dataset.objects.filter(pk=dataset.pk, restricted=False).update(restricted=True):
        dataset.restricted = True
        access.clear_grants(dataset, [Action.READ, Action.OWN])
        audit.record(dataset.project.service_account, dataset.project, f"Restricted {dataset} to its owner")
    for view in dataset.views.all():
        inherit_restriction(view, [dataset])
