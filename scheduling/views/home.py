from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from scheduling import runs
from scheduling.models import Run
from scheduling.operations.statuses import next_business_date, runnable_jobs, unreplaced
from scheduling.views.run_tables import RunTable
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page

LATE = timedelta(minutes=5)
SHOWN = 8
UNSTARTED = (Run.State.WAITING, Run.State.PAUSED, Run.State.QUEUED)


@project_page(Role.VISITOR)
def project_home(request: Request, project: Project) -> HttpResponse:
    found, due = (
        runs.visible_runs(request.user).filter(job__project=project, parent=None),
        timezone.now() - LATE,
    )
    scheduled = runnable_jobs(request.user).filter(project=project).order_by("next_run_at", "name")
    upcoming = scheduled.filter(next_run_at__gte=due)[:SHOWN]
    recent = list(found.filter(pk__in=found.values("pk")[:SHOWN]))
    # Asked apart from the jobs, the index on state finds these without reading the history.
    late = Run.objects.filter(state__in=UNSTARTED, created_at__lt=due).exclude(trigger=Run.Trigger.BACKFILL)
    context = {
        "failed": unreplaced(found.filter(state=Run.State.FAILED))[:SHOWN],
        "late": found.filter(pk__in=late.values("pk"))[:SHOWN],
        "overdue": scheduled.filter(next_run_at__lt=due)[:SHOWN],
        "upcoming": [(job, next_business_date(job)) for job in upcoming],
        "recent": RunTable(recent, orderable=False),
        "has_tables": project.datasets.exists(),
        "has_runs": bool(recent),
        "kinds": set(project.jobs.exclude(published=None).values_list("kind_name", flat=True)),
    }
    return render(request, "scheduling/home.html", context)
