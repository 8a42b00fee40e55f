"""The rows of an audience's export: its members or one group, with chosen tags as columns."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from django.utils.translation import gettext

from tags.audiences import sizes
from tags.audiences.columns import with_tags
from tags.audiences.definition import HELD_OUT, groups_code
from tags.entities.inputs import Reader
from tags.entities.references import traits_of
from workbench.catalog import datasets, reading
from workbench.catalog.reading import Snapshot
from workbench.engine.errors import UserError
from workbench.engine.expressions import Compare
from workbench.projects import access
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

SHAPER = f"{__name__}.shaped"
EVERY_GROUP = "*"
"""All members, each with their group."""


def groups_of(user: User, members: Snapshot) -> Snapshot:
    """Those that were written with these members."""
    code, version = groups_code(members.dataset.code), members.version
    run = (version.original or version).runs.first()
    if (written := run.written.filter(dataset__code=code).first() if run else None) is None:
        raise UserError(
            gettext("{dataset} had no groups on {business_date}.").format(
                dataset=members.dataset, business_date=version.business_date
            )
        )
    return reading.read_version(user, written.dataset, written.pk).for_plans()


def shaped(user: User, members: Snapshot, tags: Sequence[str], names: bool, group: str) -> Snapshot:
    """Tags are of the members' business date. The held-out are there only if that group is asked for."""
    project, version, relation = members.dataset.project, copy(members.version), members.relation
    traits = traits_of(project, members.dataset.code)
    if traits is None or traits.job.kind_name != "audience" or version.business_date is None:
        raise UserError(
            gettext("{dataset} is not an audience, so it has no groups and takes no tags.").format(
                dataset=members.dataset
            )
        )
    if version.withdrawn:
        raise UserError(
            gettext(
                "{version} is withdrawn, since the suppression rule has changed. Compute it again."
            ).format(version=version)
        )
    if group:
        groups = groups_of(user, members).relation
        counts = dict(sizes.of_groups(groups, work_budget()))
        if group == EVERY_GROUP:
            relation = groups.where(Compare("ne", groups.column("group"), HELD_OUT))
            version.rows = sum(counts.values()) - counts.get(HELD_OUT, 0)
        elif group in counts:
            relation, version.rows = groups.where(Compare("eq", groups.column("group"), group)), counts[group]
        else:
            raise UserError(
                gettext("Nobody is in a group “{group}”. The groups are {groups}.").format(
                    group=group, groups=", ".join(counts) or gettext("empty")
                )
            )
    reader, labels, tags = Reader(user, project, version.business_date), {}, list(dict.fromkeys(tags))
    for tag in tags:
        dataset, own = reading.find_dataset(user, project, tag), traits_of(project, tag)
        if own is None or own.job.kind_name != "tag" or str(own.entity_type) != str(traits.entity_type):
            raise UserError(
                gettext("{tag} is not a tag of the entity type {entity_type}.").format(
                    tag=tag, entity_type=traits.entity_type
                )
            )
        # Under a limited grant, the rows that are hidden would look like entities with no value.
        access.require(user, access.Action.READ, dataset)
        labels[tag] = datasets.headings(dataset)[1].labels if names else {}
    relation = with_tags(relation, tags, reader, labels).sort("id")
    return replace(members, version=version, relation=relation, full_width=None)
