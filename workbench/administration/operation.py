"""Workers, queues, runs and storage."""

import shutil
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import Count, Min, QuerySet, Sum
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import actions
from scheduling.alerts import pulses
from scheduling.alerts.models import Delivery
from scheduling.models import Run
from scheduling.runs import visible_runs
from workbench.administration.filters import RunPeriod
from workbench.administration.lists import Listed, each_of, link, page
from workbench.catalog.models import Dataset, Export, StoredFile, Upload, Version
from workbench.engine.errors import UserError
from workbench.projects.models import Project
from workbench.projects.pages import Request
from workbench.ui.templatetags.components import duration

State = Run.State
LARGEST = 10


def workers(request: Request) -> HttpResponse:
    def line(label: Any, waiting: QuerySet, working: QuerySet, since: str) -> dict[str, Any]:
        found = waiting.aggregate(waiting=Count("pk"), oldest=Min(since))
        return found | {"label": label, "working": working.count()}

    runs = Run.objects.filter(delegated=False)
    running = runs.filter(state=State.RUNNING).select_related("job__project").order_by("started_at")
    queues = [line(_("Runs"), runs.filter(state=State.QUEUED), running, "created_at")]
    for label, work, (waiting, working), since in (
        (_("Uploads"), Upload.objects, ("queued", "working"), "heartbeat_at"),
        (_("Exports"), Export.objects, ("queued", "working"), "heartbeat_at"),
        (_("Alerts to send"), Delivery.objects, ("pending", "sending"), "due_at"),
    ):
        queues.append(line(label, work.filter(state=waiting), work.filter(state=working), since))
    return page(
        request,
        "workers",
        services=[
            (_("Workers"), pulses.age("worker"), pulses.is_silent("worker")),
            (_("Scheduler"), pulses.age("beat"), pulses.is_silent("beat")),
        ],
        queues=queues,
        running=running,
        places=settings.RUNS_AT_ONCE,
        waiting=Run.objects.filter(state=State.WAITING).count(),
        failed=Run.objects.filter(state=State.FAILED, finished_at__gte=timezone.now() - timedelta(1)).count(),
        paused=Run.objects.filter(state=State.PAUSED).count(),
    )


def storage(request: Request) -> HttpResponse:
    """Versions share files, so it counts files."""

    def by_project(objects: QuerySet, key: str, figure: Any) -> dict[int, int]:
        return dict(objects.order_by().values_list(key).annotate(figure=figure))

    figures = {
        "size": by_project(StoredFile.objects.all(), "dataset__project", Sum("size")),
        "files": by_project(StoredFile.objects.all(), "dataset__project", Count("pk")),
        "versions": by_project(Version.objects.all(), "dataset__project", Count("pk")),
        "datasets": by_project(Dataset.with_binned.all(), "project", Count("pk")),
    }
    lines: list[dict[str, Any]] = [
        {"project": project} | {name: found.get(project.pk, 0) for name, found in figures.items()}
        for project in Project._base_manager.all()
    ]
    sized = Dataset.objects.annotate(size=Sum("files__size")).filter(size__gt=0).select_related("project")
    return page(
        request,
        "storage",
        lines=sorted(lines, key=lambda line: -line["size"]),
        total=sum(figures["size"].values()),
        disk=shutil.disk_usage(settings.DATA_ROOT)._asdict(),
        largest=sized.order_by("-size")[:LARGEST],
    )


class Runs(Listed):
    """Errors and logs can quote data, so they stay on the run's own page."""

    slug = "runs"
    list_display = ["run", "of_job", "day", "status", "asked", "took"]
    list_filter = ["state", RunPeriod, "trigger", "job__project"]
    search_fields = ["job__code", "job__name", "job__project__code"]
    actions = ["cancel", "retry"]

    def get_queryset(self, request: Any) -> QuerySet[Run]:
        return visible_runs(request.user)

    @admin.display(description=_("Run"), ordering="id")
    def run(self, run: Run) -> str:
        return link(run.pk, run.get_absolute_url())

    @admin.display(description=_("Job"), ordering="job__code")
    def of_job(self, run: Run) -> str:
        return f"{run.job} › {run.node}" if run.node else str(run.job)

    @admin.display(description=_("Business date"), ordering="business_date")
    def day(self, run: Run) -> object:
        return run.business_date

    @admin.display(description=_("State"), ordering="state")
    def status(self, run: Run) -> str:
        return render_to_string("scheduling/_state.html", {"state": run})

    @admin.display(description=_("Started (UTC)"), ordering="started_at")
    def asked(self, run: Run) -> object:
        return run.started_at

    @admin.display(description=_("Duration"))
    def took(self, run: Run) -> str:
        return duration(run.duration)

    @admin.action(description=_("Cancel"))
    def cancel(self, request: Request, selected: QuerySet[Run]) -> None:
        def cancel(run: Run) -> str:
            actions.cancel(request.user, run)
            return gettext("Run %(run)s is cancelled.") % {"run": run.pk}

        each_of(request, selected, cancel)

    @admin.action(description=_("Retry"))
    def retry(self, request: Request, selected: QuerySet[Run]) -> None:
        """A node stands for its workflow, which goes on from the nodes that failed."""

        def retry(run: Run) -> str:
            if run.state not in Run.UNSUCCESSFUL:
                raise UserError(gettext("Only a run that failed, was cancelled or was skipped is retried."))
            if run.job.kind.has_nodes and run.state in actions.RESUMABLE:
                actions.resume_nodes(request.user, run)
                return gettext("Run %(run)s goes on from its failed nodes.") % {"run": run.pk}
            again = actions.rerun(request.user, run)
            return gettext("Run %(run)s is retried as run %(again)s.") % {"run": run.pk, "again": again.pk}

        each_of(request, sorted({run.root for run in selected}, key=lambda run: run.pk), retry)
