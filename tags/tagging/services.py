import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from django.utils.translation import gettext

from scheduling import jobs, publishing
from scheduling.lineage import name_for, readers_of
from scheduling.submitting import gate
from scheduling.submitting.models import Proposal
from tags.entities.evaluation import prepare
from tags.entities.inputs import Reader
from tags.models import Tag
from tags.tagging.definition import TagDefinition
from tags.tagging.kind import TagKind
from tags.tagging.lowering import lower
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.names import suggest_code
from workbench.engine.relation import Relation
from workbench.projects import access, codes
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Evaluation:
    """A tag as one user sees it on one business date, whether or not it is published."""

    definition: TagDefinition
    reader: Reader

    def rows(self) -> Relation:
        """`id, value`: what a run would store."""
        return lower(self.definition, self.reader)


def evaluate(user: User, project: Project, definition: TagDefinition, day: date | None = None) -> Evaluation:
    """By default on the latest date that it can be. Raises `Invalid`, `NoRows` or `Forbidden`."""
    return Evaluation(*prepare(user, project, definition, day))


def set_retired(
    user: User, tag: Tag, retired: bool, stamp: int | None = None
) -> publishing.Publication | Proposal:
    """Retiring a tag that is in use is refused, naming its users."""
    if tag.published is None:
        raise UserError(gettext("{tag} has only a draft. Delete it instead.").format(tag=tag))
    if retired and (users := readers_of(tag.own_outputs())):
        names = ", ".join(dict.fromkeys(name_for(user, each) for each in users))
        raise UserError(
            gettext("{tag} is used by {names}. Change or retire that first.").format(tag=tag, names=names)
        )
    changes: dict[str, object] = {"status": "retired" if retired else "active"}
    return gate.amend(user, tag, changes, tag.stamp if stamp is None else stamp)


def publish_metric(user: User, dataset: Dataset, metric: str) -> publishing.Publication | Proposal:
    """Makes a tag that is named and described as the metric is."""
    definition = TagDefinition.parse(
        {
            "kind": TagKind.name,
            "method": "metric",
            "code": codes.first_free(_code_for(dataset, metric), codes.taken_codes(dataset.project)),
            "name": metric,
            "description": datasets.notes_of(dataset).get(metric, datasets.Note()).comment,
            "dataset": dataset.code,
            "metric": metric,
        }
    )
    return gate.submit(user, dataset.project, definition, jobs.NEW)


def _code_for(dataset: Dataset, metric: str) -> str:
    """What is left of a name such as 金额_7d says too little, so the dataset's code goes before it."""
    if re.fullmatch(r"[A-Za-z]\w*", metric, re.ASCII):
        return suggest_code(metric, "")
    rest = "_".join(re.findall(r"[A-Za-z0-9]+", metric)) or "tag"
    return suggest_code(f"{dataset.code}_{rest}", "")


def tags_by_metric(user: User, dataset: Dataset) -> dict[str, list[Tag]]:
    found = Tag.objects.filter(
        links__dataset=dataset, links__writes=False, traits__method="metric"
    ).select_related("project", "published")
    tags = defaultdict(list)
    for tag in access.restrict(found, user, access.Action.VIEW):
        tags[tag.shown.definition.metric].append(tag)
    return dict(tags)
