"""The Permission Check's lines for the functions that the code calls."""

from collections.abc import Iterator

from django.utils.translation import gettext, pgettext

from scheduling.functions import rights
from scheduling.models import Job
from scheduling.submission.needs import Need
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


def needs(subject: Submission) -> Iterator[Need]:
    """A function's owner lets the others in by publishing."""
    for function in rights.called_by(subject.definition):
        need = Need(
            f"{function.project.home.code}.{function.code}",
            gettext("Function"),
            pgettext("permission", "Use"),
            function,
            Action.VIEW,
        )
        for user in [] if access.can(subject.user, Action.OWN, function) else _without(subject, function):
            need.refuse(user, Finding((), rights.refusal(function, user)))
        yield need


def admit(subject: Submission) -> Iterator[str]:
    for function in rights.called_by(subject.definition):
        for user in _without(subject, function):
            access.grant(subject.user, function, user, Action.VIEW)
            yield gettext("{user} gets a grant to use {function}, without which this cannot run.").format(
                user=user, function=function
            )


def _without(subject: Submission, function: Job) -> list[User]:
    return rights.lacking(function, subject.job.project, [subject.user, subject.owner])
