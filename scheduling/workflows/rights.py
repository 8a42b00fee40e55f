"""What a workflow's owner, and whoever submits it, must be allowed to do with its nodes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext

from scheduling import following
from scheduling.models import Job
from scheduling.runs import require_runnable
from scheduling.workflows.nodes import Step
from workbench.catalog.models import Dataset
from workbench.catalog.reading import find_dataset
from workbench.catalog.restriction import check_keeper
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Role, User


def sees_too_little(user: User, job: Job) -> bool:
    """What is said of a node names the fields of its job's own inputs, even where it replaces them."""
    return job.inputs().exclude(pk__in=access.restrict(job.inputs(), user, Action.VIEW)).exists()


def refusal(user: User, workflow: Job, owner: User, job: Job, leads: bool) -> str:
    """Why the user cannot make the job a node of a workflow that is to be `owner`'s, or nothing."""
    try:
        if leads:
            access.require(user, Action.WRITE, job)
            if sees_too_little(user, job):
                return gettext("{job} reads a dataset that {username} may not see.").format(
                    job=job, username=user.username
                )
            return following.refusal(user, workflow, owner, job)
        for person in (user, owner):
            require_runnable(person, job)
    except UserError as error:
        return str(error)
    return ""


def lacking(user: User, workflow: Job, owner: User, step: Step[Any]) -> Iterator[Finding]:
    """Places are within the node."""
    if step.pinned and (cause := refusal(user, workflow, owner, step.job, step.kind.leads)):
        yield Finding((step.kind.key,), cause)
    for use in step.kind.targets(step):
        try:
            target = find_dataset(user, workflow.project, use.reference)
        except access.NotFound:
            if access.role_in(user, workflow.project) not in Role.DEVELOPER.and_above():
                yield Finding(
                    use.place,
                    gettext("Only a developer of {code} can register a dataset.").format(
                        code=workflow.project.code
                    ),
                )
            continue
        # When it changes hands, whoever owns the table can let the new owner in.
        is_handed_over = owner != workflow.owner and target in workflow.outputs()
        if not any(access.can(each, Action.OWN, target) for each in (owner, *[user] * is_handed_over)):
            message = gettext(
                "The workflow's owner, {username}, does not own {target}. Choose one that they do."
            ).format(username=owner.username, target=target)
            yield Finding(use.place, message)
        elif not is_handed_over:
            try:
                check_keeper(owner, target, _sources(user, workflow, step))
            except UserError as error:
                yield Finding(use.place, str(error))


def _sources(user: User, workflow: Job, step: Step[Any]) -> Iterator[Dataset]:
    for use in step.kind.reads(step):
        with suppress(access.NotFound):
            yield find_dataset(user, workflow.project, use.reference)
