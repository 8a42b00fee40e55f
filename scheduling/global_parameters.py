"""Site administrators keep the global parameters. Everyone can use those that are not restricted."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext

from scheduling.lineage import name_for
from scheduling.models import GlobalParameter, Job
from scheduling.parameters import check_name, check_value
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.macros import parameters_in
from workbench.projects import access, audit
from workbench.projects.models import User


def users_of(name: str) -> list[Job]:
    """The published jobs that name it, even those that give it a value of their own."""
    jobs = Job.objects.exclude(published=None).select_related("project", "published").order_by("pk")
    return [job for job in jobs if name in parameters_in(job.kind.expandable(job.shown.definition))]


@transaction.atomic
def save(
    user: User,
    parameter: GlobalParameter,
    name: str,
    value: str,
    description: str,
    restricted: bool = False,
    needs_review: bool = False,
    reviewers: Iterable[User] = (),
) -> None:
    access.require_administrator(user)
    for key, check, text in (("name", check_name, name), ("value", check_value, value)):
        try:
            check(text)
        except UserError as error:
            raise Invalid([Finding((key,), str(error))]) from None
    if parameter.pk is None and GlobalParameter.objects.filter(name=name).exists():
        raise Invalid(
            [Finding(("name",), gettext("There is a global parameter “{name}” already.").format(name=name))]
        )
    is_changed = parameter.value != value
    parameter.name, parameter.value, parameter.description = parameter.name or name, value, description
    if (parameter.restricted, parameter.needs_review) != (restricted, needs_review):
        rules = f"{'restricted' if restricted else 'open to all'}, with{'' if needs_review else 'out'} review"
        audit.record(user, None, f"Made the global parameter {parameter} {rules}")
    parameter.restricted, parameter.needs_review = restricted, needs_review
    parameter.save()
    parameter.reviewers.set(reviewers)
    for project in {job.project for job in users_of(parameter.name)} if is_changed else ():
        audit.record(user, project, f"Changed the global parameter {parameter}")


@transaction.atomic
def delete(user: User, parameter: GlobalParameter) -> None:
    access.require_administrator(user)
    name = parameter.name
    access.clear_grants(parameter, parameter.actions)
    GlobalParameter.objects.filter(pk=parameter.pk).delete()
    left = [
        job for job in users_of(name) if job.timetable and name in job.kind.parameters(job.shown.definition)
    ]
    if left:
        names = ", ".join(name_for(user, job) for job in left)
        raise UserError(
            gettext("Scheduled runs of {names} would have no value for it. Change those first.").format(
                names=names
            )
        )
