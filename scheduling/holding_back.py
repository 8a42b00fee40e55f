"""A result that is held back or withdrawn reaches no run."""

from django.db.models import Max

from scheduling.context import RunContext
from scheduling.staleness.holds import Lack
from workbench.catalog import reading
from workbench.catalog.models import Version


def unreleased_input(context: RunContext) -> Lack | None:
    """Asked before the work, so that a run can wait. Its release, like a rerun, is a new version."""
    job = context.run.job
    if context.run.parent:
        return None
    kept_back = Version.objects.exclude(held="", withdrawn="").values("dataset")
    for dataset in job.inputs().filter(pk__in=kept_back).exclude(pk__in=job.outputs()):
        _, _, day = context.find(dataset.reference_from(job.project))
        # Taken first, so that a commit in between brings another look.
        seen = dataset.versions.aggregate(last=Max("pk"))["last"]
        version = reading.versions(context.user, dataset, in_part=True).filter(business_date__lte=day).first()
        if version and version.refusal:
            return Lack(version.refusal, seen)
    return None
