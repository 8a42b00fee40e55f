import re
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
            "code": codes.first_free(_code_for(dataset, metric), codes.taken_codes(dataset.project)),
            "name": metric,
            "description": datasets.notes_of(dataset).get(metric, datasets.Note()).comment,
            "dataset": dataset.code,
            "metric": metric,
        }
    )
    return publishing.publish(user, dataset.project, definition, jobs.NEW)


def _code_for(dataset: Dataset, metric: str) -> str:
    """What is left of a name such as 金额_7d says too little, so the dataset's code goes before it."""
    if re.fullmatch(r"[A-Za-z]\w*", metric, re.ASCII):
        return suggest_code(metric, "")
    rest = "_".join(re.findall(r"[A-Za-z0-9]+", metric)) or "tag"
    return suggest_code(f"{dataset.code}_{rest}", "")


def tags_by_metric(user: User, dataset: Dataset) -> dict[str, list[Tag]]:
    found = Tag.objects.filter(links__dataset=dataset, links__writes=False).select_related(
        "project", "published"
    )
    tags = defaultdict(list)
    for tag in access.restrict(found, user, access.Action.VIEW):
        tags[tag.shown.definition.metric].append(tag)
    return dict(tags)
