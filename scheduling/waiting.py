"""A run does not start while one of its inputs is still being made for its business date."""

from django.db.models import Q, QuerySet

from scheduling.lineage import writers_of
from scheduling.models import Run


def awaited_by(run: Run) -> QuerySet[Run]:
    upstream = Run.objects.filter(job__in=writers_of(run.job.inputs()), business_date=run.business_date)
    return upstream.filter(state__in=Run.OPEN).select_related("job__project")


def maybe_waiting_for(run: Run) -> QuerySet[Run]:
    """Those to wake when it ends. Each looks again at what it awaits."""
    written = run.job.outputs()
    reads_it = Q(job__links__dataset__in=written) | Q(job__links__dataset__view_of__in=written)
    return Run.objects.filter(reads_it, state=Run.State.QUEUED, business_date=run.business_date).distinct()
