"""How long a job's latest runs took, and how many rows they left."""

import json
from dataclasses import dataclass

from django.utils.translation import gettext, pgettext

from scheduling.models import Job, Run
from workbench.catalog.models import Version
from workbench.projects import access
from workbench.projects.models import User

RUNS = 60


@dataclass(frozen=True)
class Trend:
    title: str
    unit: str
    labels: list[str]
    series: dict[str, list[float | None]]

    @property
    def config(self) -> str:
        return json.dumps(vars(self))


def trends(user: User, job: Job) -> list[Trend]:
    """Of the runs that worked, by business date. A row count is data, so it needs the right to read."""
    worked = job.runs.filter(state=Run.State.SUCCEEDED, note="", started_at__isnull=False)
    runs = list(worked.order_by("-business_date", "-pk")[:RUNS])[::-1]
    if len(runs) < 2:
        return []
    labels = [str(run.business_date) for run in runs]
    seconds = [None if run.duration is None else round(run.duration.total_seconds(), 2) for run in runs]
    readable = access.restrict(job.outputs(), user, access.Action.READ)
    writer = "runs__parent" if job.kind.has_nodes else "runs"
    written = Version.objects.filter(**{f"{writer}__in": runs}, dataset__in=readable).order_by(
        "dataset__code"
    )
    counts: dict[str, dict[int, int]] = {}
    for code, run_id, count in written.values_list("dataset__code", writer, "rows"):
        counts.setdefault(code, {})[run_id] = count
    rows: dict[str, list[float | None]] = {
        code: [by_run.get(run.pk) for run in runs] for code, by_run in counts.items()
    }
    found = [
        Trend(gettext("Duration"), "s", labels, {gettext("Duration"): seconds}),
        Trend(pgettext("count", "Rows"), "rows", labels, rows),
    ]
    return [trend for trend in found if trend.series]
