from collections import defaultdict

from scheduling import jobs, publishing
from tags.models import Tag
from tags.tagging.kind import TagDefinition, TagKind
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.engine.names import suggest_code
from workbench.projects import access, codes
from workbench.projects.models import User


def publish_metric(user: User, dataset: Dataset, metric: str) -> publishing.Publication:
    """Makes a tag that is named and described as the metric is."""
    definition = TagDefinition.parse(
        {
            "kind": TagKind.name,
            "method": "metric",
            "code": codes.first_free(suggest_code(metric, "tag"), codes.taken_codes(dataset.project)),
            "name": metric,
            "description": datasets.notes_of(dataset).get(metric, datasets.Note()).comment,
            "dataset": dataset.code,
            "metric": metric,
        }
    )
    return publishing.publish(user, dataset.project, definition, jobs.NEW)


def tags_by_metric(user: User, dataset: Dataset) -> dict[str, list[Tag]]:
    found = Tag.objects.filter(links__dataset=dataset, links__writes=False).select_related(
        "project", "published"
    )
    tags = defaultdict(list)
    for tag in access.restrict(found, user, access.Action.VIEW):
        tags[tag.shown.definition.metric].append(tag)
    return dict(tags)
