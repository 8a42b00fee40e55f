"""Nobody gains data by submitting a job: they must be able to do all that its runs will do."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from scheduling.models import GlobalParameter
from scheduling.submission import functions, table_needs
from scheduling.submission.needs import Need
from scheduling.submission.report import Line, Remedy, Report, Verdict
from scheduling.submission.subject import Submission
from workbench.catalog.restriction import check_keeper
from workbench.engine.errors import Finding, UserError
from workbench.projects.access import Action
from workbench.projects.permissions.requests import accounts_of
from workbench.projects.permissions.wants import Want, request_url

COLUMNS = (_("Object name"), _("Object type"), _("Permission"), _("Row-level permission status"))


def _parameters(subject: Submission) -> Iterator[Need]:
    accounts = [subject.user, subject.owner, subject.runner, subject.production_runner]
    names = subject.job.kind.global_parameters(subject.definition)
    for parameter in GlobalParameter.objects.filter(name__in=names):
        need = Need(
            f"${{{parameter}}}",
            gettext("Global parameter"),
            pgettext("permission", "Read"),
            parameter,
            Action.READ,
        )
        if parameter.restricted:
            need.asked_of(accounts, partial(Finding, ()))
            try:
                for table in subject.targets:
                    check_keeper(subject.owner, table, [], [need.name])
            except UserError as error:
                need.findings.append(Finding((), str(error)))
        yield need


def _job(subject: Submission) -> Iterator[Need]:
    job = subject.job
    name, own_rules = f"{job.project.home.code}.{job.code}", job.kind.check_rights(subject)
    if job.published and subject.owner != job.owner:
        need = Need(name, str(job.kind.label), pgettext("permission", "Own"), job, Action.OWN)
        yield need.asked_of([subject.user], partial(Finding, ("owner",)))
    if own_rules:
        yield Need(name, str(job.kind.label), pgettext("permission", "Write"), job, Action.WRITE, own_rules)
    yield from job.kind.needs(subject)


NEEDS: tuple[Callable[[Submission], Iterable[Need]], ...] = (
    _job,
    table_needs.needs,
    functions.needs,
    _parameters,
)


def check(subject: Submission) -> Report:
    needs = [need for find in NEEDS for need in find(subject)]
    width = 4 if any(need.rows for need in needs) else 3
    lines = (
        Line(
            [need.name, need.type, need.permission, need.rows or "—"][:width],
            need.findings or need.threats,
            Verdict.FAILED if need.findings else Verdict.WARNING,
        )
        for need in needs
    )
    return Report(COLUMNS[:width], lines, gettext("It needs no permission."), _remedy(subject, needs))


def _remedy(subject: Submission, needs: list[Need]) -> Remedy | None:
    unmet = [need for need in needs if need.lacking]
    allowed = set(accounts_of(subject.user)) if unmet else set()
    wants = [
        Want(need.asset, need.action, list(accounts), need.columns)
        for need in unmet
        if (accounts := allowed.intersection(need.lacking))
    ]
    return Remedy(gettext("Request Permission"), request_url(wants)) if wants else None
