"""Changing a job's Operations Configuration, and nothing else of it."""

from typing import Any

from django.db import transaction

from scheduling import publishing
from scheduling.models import Job
from workbench.projects.models import User


@transaction.atomic
def publish_operations(
    user: User, job: Job, operations: dict[str, Any], stamp: int
) -> publishing.Publication:
    publication = publishing.amend(user, job, operations, stamp)
    publishing.refuse_breakages(user, publication)
    return publication
