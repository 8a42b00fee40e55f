"""Changing a job's Operations Configuration, and nothing else of it."""

from typing import Any

from django.db import transaction

from scheduling import publishing
from scheduling.configuring import typed
from scheduling.models import Draft, Job
from workbench.projects.models import User


@transaction.atomic
def publish_operations(
    user: User, job: Job, operations: dict[str, Any], stamp: int
) -> publishing.Publication:
    """A draft stays, and takes the keys that changed, so that publishing it later does not undo them."""
    before, parse = job.published, job.kind.definition.parse
    assert before
    publication = publishing.publish_alone(user, job.project, parse(before.data | operations), stamp)
    publishing.refuse_breakages(user, publication)
    drafts, after = Draft.objects.filter(job=job), publication.job.published
    assert after
    if draft := drafts.first():
        old = typed.keys_of(before.definition)
        carried = parse(draft.data | {key: value for key, value in operations.items() if value != old[key]})
        if carried == after.definition:
            drafts.delete()
        else:
            drafts.update(data=carried.dump(), base=after if draft.base == before else draft.base)
    return publication
