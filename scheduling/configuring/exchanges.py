"""What Operations Configuration asks while it is being edited. Nothing here saves."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from pydantic import Field

from scheduling import registry
from scheduling.calendars.finding import calendar_choices, find_calendar
from scheduling.configuring import typed, upstreams
from scheduling.configuring.run_plan import month_plan
from scheduling.models import Job
from scheduling.timetable import Timetable
from scheduling.views.jobs import open_job
from workbench.engine.definitions import Definition
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, View, project_page


class Scheduled(Definition):
    schedule: dict[str, Any]

    def timetable(self, project: Project) -> Timetable:
        schedule = typed.parse({"schedule": self.schedule}).schedule
        assert schedule
        return Timetable(schedule, project.zone, find_calendar)


class Planning(Scheduled):
    month: date | None = Field(default=None, ge=date(1900, 1, 1), le=date(2999, 12, 31))
    by_run_date: bool = False


class Parsing(Definition):
    kind: str
    inputs: list[str] = Field(max_length=500)
    depends: list[Any]


class Searching(Definition):
    text: str = Field(max_length=200)


def exchange(view: Callable[[Request, Job | None, object], dict[str, Any]]) -> View:
    """`?job=` names the job, since a grant on it lets in someone who is no member."""

    @wraps(view)
    def answer(request: Request, project: Project) -> HttpResponse:
        job = open_job(request, project, request.GET["job"]) if "job" in request.GET else None
        if job is None:
            access.require_role(request.user, project, Role.DEVELOPER)
        try:
            return JsonResponse(view(request, job, typed.load(request.body)))
        except UserError as error:
            findings = error.findings if isinstance(error, Invalid) else []
            return JsonResponse({"error": str(error), "findings": list(map(vars, findings))}, status=400)

    return require_POST(project_page(None)(answer))


@exchange
def words(request: Request, job: Job | None, posted: object) -> dict[str, Any]:
    timetable = Scheduled.parse(posted).timetable(request.project)
    said = f"{timetable.schedule.in_words()}."
    if planned := next(timetable.after(timezone.now()), None):
        run_at = planned.run_at.astimezone(timetable.zone)
        said += " " + gettext("Next: {at} in {zone},").format(
            at=f"{run_at:%Y-%m-%d %H:%M}", zone=timetable.zone
        )
        said += " " + gettext("for the business date {day}.").format(day=planned.business_date)
    elif not timetable.schedule.on_data:
        said += " " + gettext("No run is left before its end date.")
    return {"words": said}


@exchange
def calendars(request: Request, job: Job | None, posted: object) -> dict[str, Any]:
    """There are hundreds, which a form with no condition should not wait for."""
    return {"calendars": calendar_choices()}


@exchange
def plan(request: Request, job: Job | None, posted: object) -> dict[str, Any]:
    asked, today = Planning.parse(posted), timezone.localdate()
    timetable = asked.timetable(request.project)
    month = asked.month or today
    return {"days": month_plan(timetable, month, asked.by_run_date), "today": today}


@exchange
def dependencies(request: Request, job: Job | None, posted: object) -> dict[str, Any]:
    asked = Parsing.parse(posted)
    job = job or Job(project=request.project, code=typed.UNNAMED, kind_name=registry.kind(asked.kind).name)
    return upstreams.Edited(request.user, job, asked.inputs).survey(asked.depends)


@exchange
def offers(request: Request, job: Job | None, posted: object) -> dict[str, Any]:
    return {"offers": upstreams.offers(request.user, request.project, Searching.parse(posted).text)}
