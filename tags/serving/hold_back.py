"""A result whose size has jumped is held back until the audience's owner confirms it."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext

from scheduling.models import Job, Run
from tags.serving import suppression
from workbench.catalog import reading, writing
from workbench.catalog.models import Version
from workbench.catalog.waking import wake
from workbench.engine.errors import UserError
from workbench.projects import access, audit, inbox
from workbench.projects.access import Action
from workbench.projects.models import User

SHOWN = 5


def judge(run: Run) -> list[str]:
    """In the transaction that commits the run's result, so that nothing sees it before. Returns log lines."""
    # Read anew, since a publication may have changed the suppression rule.
    job = Job.objects.get(pk=run.job_id)
    written = Version.objects.filter(pk__in=run.written.values("pk"))
    if suppression.is_outdated(run.revision, job):
        written.update(withdrawn=suppression.WITHDRAWN)
        return ["It is withdrawn, since the suppression rule has changed meanwhile."]
    result = written.filter(dataset__code=job.code).order_by("pk").last()
    if result is None or (last := last_released(result)) is None:
        return []
    is_expected = result.rows < last.rows and last.withdrawn and _earlier(result).first() == last
    if is_expected or not job.shown.definition.hold_back.stops(last.rows, result.rows):
        return []
    # It has no counts, since those who may read only some rows are told too.
    change = f"{job} has {'shrunk' if result.rows < last.rows else 'grown'} past its limit"
    written.update(held=f"{change}. Its owner can confirm that on its page.")
    told = f"{change}, so its result for {result.business_date} is held back until you confirm it."
    inbox.tell([job.owner], told, job.get_absolute_url())
    if job.shown.definition.alerts.email:
        wake("tags.serving.tasks.mail_owner", job.pk, told)
    return [f"It is held back: {change}. {job.owner} is asked to confirm it."]


def last_released(result: Version) -> Version | None:
    """A backfilled date is measured against its own time, not against today."""
    return _earlier(result).filter(held="").first()


def _earlier(result: Version) -> QuerySet[Version]:
    found = result.dataset.versions.filter(business_date__lte=result.business_date).exclude(pk=result.pk)
    return found.order_by("-business_date", "-number")


def _current(job: Job) -> QuerySet[Version]:
    versions = Version.objects.filter(dataset__in=job.own_outputs())
    later = versions.filter(
        dataset=OuterRef("dataset"), business_date=OuterRef("business_date"), number__gt=OuterRef("number")
    )
    return versions.filter(~Exists(later)).order_by("-business_date")


@dataclass(frozen=True)
class Standing:
    held: list[tuple[Version, Version | None]]
    """The latest few, each with the result that it is measured against."""
    withdrawn: Version | None
    """The latest result, if it is."""
    shows_sizes: bool
    may_confirm: bool


def standing(user: User, job: Job) -> Standing:
    results = _current(job).filter(dataset__code=job.code)
    held = [(each, last_released(each)) for each in results.exclude(held="").filter(withdrawn="")[:SHOWN]]
    latest = results.first()
    reads_all = bool(held) and reading.readable(user).filter(pk=held[0][0].dataset_id).exists()
    may_confirm = reads_all and access.can(user, Action.OWN, job)
    return Standing(held, latest if latest and latest.withdrawn else None, reads_all, may_confirm)


@transaction.atomic
def confirm(user: User, job: Job, version_id: int) -> Version:
    """Only the result that they saw, and its groups with it."""
    access.require(user, Action.OWN, Job.objects.get(pk=job.pk))
    held = _current(job).exclude(held="").filter(withdrawn="")
    if (result := held.filter(pk=version_id, dataset__code=job.code).first()) is None:
        raise UserError(gettext("That result has been confirmed or replaced meanwhile. Look at it again."))
    access.require(user, Action.READ, result.dataset)
    for version in list(held.filter(business_date=result.business_date)):
        writing.release(user, version)
    audit.record(user, job.project, f"Confirmed the result of {job} for {result.business_date}")
    return result
