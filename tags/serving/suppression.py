"""A changed suppression rule holds at once: older results are withdrawn, and the latest is computed anew."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime

from django.utils import timezone

from scheduling.attempts import Attempt
from scheduling.lineage import writers_of
from scheduling.models import Job, Revision, Run
from tags.entities.definition import governing
from workbench.catalog.models import Version

WITHDRAWN = "It was made before the suppression rule changed. Run that date again, unless a run is under way."
BORROWED = "It was made without the suppression rule of a project that it draws on. Run that date again."


def _rule(revision: Revision | None) -> object:
    return revision and governing(revision.definition).dump().get("suppress")


def is_outdated(made_by: Revision, audience: Job) -> bool:
    """Whether its results may have someone who must not be contacted now."""
    return _rule(audience.published) not in (None, _rule(made_by))


def enforce(audience: Job) -> None:
    """In the transaction that publishes a revision of it."""
    results = Version.objects.filter(dataset__in=audience.own_outputs())
    in_force = results.filter(withdrawn="")
    revisions = {
        each.number: each for each in audience.revisions.filter(number__in=in_force.values("revision"))
    }
    outdated = [number for number, each in revisions.items() if is_outdated(each, audience)]
    in_force.filter(revision__in=outdated).update(withdrawn=WITHDRAWN)
    if outdated:
        audience.runs.filter(state=Run.State.QUEUED, parent=None).update(revision=audience.published)
    latest = results.order_by("business_date", "number").last()
    if latest and (
        latest.withdrawn or _rule(revisions.get(latest.revision or 0)) != _rule(audience.published)
    ):
        assert latest.business_date
        _recompute(audience, latest.business_date)


def withdraw_borrowed(audiences: Iterable[Job]) -> None:
    """They lack another project's rule, so they cannot be computed anew until their own has it."""
    for audience in audiences:
        Version.objects.filter(dataset__in=audience.own_outputs(), withdrawn="").update(withdrawn=BORROWED)


def _recompute(audience: Job, day: date) -> None:
    """Queued, so that no schedule delays it, and after the audiences that it reads."""
    asked = {"business_date": day, "state": Run.State.QUEUED, "trigger": Run.Trigger.DATA}
    if audience.runs.filter(**asked).exists():
        return
    for read in audience.inputs().filter(project=audience.project):
        above = writers_of([read]).filter(kind_name=audience.kind_name).first()
        version = read.versions.filter(business_date__lte=day).order_by("business_date", "number").last()
        if above and version and version.business_date and _needs_rerun(above, version, audience):
            _recompute(above, version.business_date)
    assert audience.published
    audience.runs.create(revision=audience.published, planned_at=timezone.now(), **asked)


def _needs_rerun(above: Job, version: Version, audience: Job) -> bool:
    """It is of the same entity type, though it may be yet to be submitted under the new rule."""
    made_by = above.revisions.filter(number=version.revision or 0).first()
    return bool(version.withdrawn or (made_by and is_outdated(made_by, audience)))


def recompute_here(since: datetime) -> Iterator[Run]:
    """For a command, beside which there may be no worker. Yields each run as it ends."""
    queued = Run.objects.filter(
        job__kind_name="audience", trigger=Run.Trigger.DATA, state=Run.State.QUEUED, created_at__gte=since
    )
    for run in list(queued.order_by("pk")):
        if attempt := Attempt.claim(run.pk):
            attempt.execute()
            run.refresh_from_db()
            yield run
