from datetime import timedelta
from itertools import islice

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from scheduling import runs
from scheduling.alerts.lateness import due_at
from scheduling.models import Run
from scheduling.operations.statuses import next_business_date, runnable_jobs, unreplaced
from scheduling.staleness.notices import marks_in
from scheduling.views.run_tables import RunTable
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page

LATE = timedelta(minutes=5)
SHOWN = 8
UNSTARTED = (Run.State.WAITING, Run.State.PAUSED, Run.State.QUEUED)


def _late(found: QuerySet[Run]) -> list[Run]:
    """Those that have not started for a while, and those past their job's own limits."""
    now = timezone.now()

    def is_late(run: Run) -> bool:
        if run.state in UNSTARTED and run.created_at < now - LATE:
            return True
        return run.trigger in Run.AUTOMATIC and (due := due_at(run)) is not None and due <= now

    # Asked apart from the jobs, the index on state finds these without reading the history.
    going = Run.objects.filter(state__in=Run.OPEN).exclude(trigger=Run.Trigger.BACKFILL)
    candidates = found.filter(pk__in=going.values("pk")).select_related("job__published")
    return list(islice(filter(is_late, candidates.iterator(chunk_size=100)), SHOWN))


@project_page(Role.VISITOR)
def project_home(request: Request, project: Project) -> HttpResponse:
    found, due = (
        runs.visible_runs(request.user).filter(job__project=project, parent=None),
        timezone.now() - LATE,
    )
    scheduled = runnable_jobs(request.user).filter(project=project).order_by("next_run_at", "name")
    upcoming = scheduled.filter(next_run_at__gte=due)[:SHOWN]
    recent = list(found.filter(pk__in=found.values("pk")[:SHOWN]))
    context = {
        "failed": unreplaced(found.filter(state=Run.State.FAILED))[:SHOWN],
        "late": _late(found),
        "stale": marks_in(request.user, project).count(),
        "overdue": scheduled.filter(next_run_at__lt=due)[:SHOWN],
        "upcoming": [(job, next_business_date(job)) for job in upcoming],
        "recent": RunTable(recent, orderable=False),
        "has_tables": project.datasets.exists(),
        "has_runs": bool(recent),
        "kinds": set(project.jobs.exclude(published=None).values_list("kind_name", flat=True)),
    }
    return render(request, "scheduling/home.html", context)
