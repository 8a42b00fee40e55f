from dataclasses import asdict
from datetime import date
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from etl.models import SqlTrial
from etl.sql import trials
from etl.sql.definition import SqlDefinition
from etl.sql.formatting import format_script
from scheduling import jobs, runs, submission
from scheduling.drawn.drawing import exact
from scheduling.drawn.exchange import exchange, open_drawn
from scheduling.drawn.views import Saving, draws_canvas
from scheduling.models import Job
from scheduling.views.jobs import job_header
from scheduling.workflows import macro_picker
from scheduling.workflows.trials import Question, report
from scheduling.workflows.views import Choosing
from workbench.catalog import discovery
from workbench.engine.errors import Invalid, UserError
from workbench.engine.language.functions import FUNCTIONS
from workbench.engine.language.tokens import macros_in_force
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.projects.pages import Request, project_page


@project_page(None)
def show(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    job = open_drawn(request, model, code)
    definition, written = job.shown.definition, job.outputs()
    tables = {"Reads": job.inputs().exclude(pk__in=written), "Writes": written}
    seen = {title: access.restrict(each, request.user, Action.VIEW) for title, each in tables.items()}
    context = {
        "parameters": definition.parameters.items(),
        "lines": definition.sql.rstrip().split("\n"),
        "tables": [(title, seen[title], each.count() - len(seen[title])) for title, each in tables.items()],
    }
    return render(request, "sql/node.html", job_header(request, job) | context)


@never_cache
@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    job = open_drawn(request, model, code, Action.WRITE)
    definition = job.latest.definition
    config = {
        "url": job.get_absolute_url(),
        "mode": "edit",
        "stamp": job.stamp,
        "document": {"header": exact(definition.dump()), "nodes": [], "notes": []},
        "tables": discovery.for_completion(request.user, project),
        "functions": list(map(asdict, FUNCTIONS)),
    }
    config |= _state(request.user, job, definition)
    return render(request, "sql/edit.html", {"job": job, "config": config})


def _state(user: User, job: Job, definition: SqlDefinition) -> dict[str, Any]:
    """The findings are those that publishing would give."""
    try:
        warnings = submission.run_checks(user, job, definition).warnings
        findings = [vars(finding) | {"warning": True} for _, finding in warnings]
    except Invalid as invalid:
        findings = [vars(finding) for finding in invalid.findings]
    return {
        "status": {"sql": definition.sql, "findings": findings},
        "parameters": job.kind.parameters(definition),
    }


@exchange(Action.WRITE)
def save_draft(request: Request, job: Job, posted: object) -> dict[str, Any]:
    change = Saving.parse(posted)
    definition = change.of(job)
    saved = jobs.save_draft(request.user, job.project, definition, change.stamp)
    return _state(request.user, saved, definition) | {"stamp": saved.stamp}


@exchange(Action.WRITE)
def format_sql(request: Request, job: Job, posted: object) -> dict[str, Any]:
    return {"sql": format_script(trials.definition_in(Choosing.parse(posted), job).sql)}


@exchange(Action.WRITE)
def macros(request: Request, job: Job, posted: object) -> dict[str, Any]:
    asked = Choosing.parse(posted)
    if not runs.EARLIEST <= asked.business_date < date(3000, 1, 1):
        raise UserError("Choose a business date.")
    definition = trials.definition_in(asked, job)
    values = macro_picker.macros_on(asked.business_date, job, definition, definition.values, request.user)
    used = [macro_picker.offer(values, text) for text in dict(macros_in_force(definition.sql))]
    return macro_picker.offers_of(values, {"Node parameters": definition.parameters}, asked.typed) | {
        "used": used
    }


@exchange(Action.WRITE)
def start_trial(request: Request, job: Job, posted: object) -> dict[str, Any]:
    return {"url": trials.start(request.user, job, Question.parse(posted)).get_absolute_url()}


@project_page(None)
def trial(request: Request, project: Project, model: type[Job], code: str, trial_id: UUID) -> HttpResponse:
    wanted = get_object_or_404(SqlTrial, pk=trial_id, job=open_drawn(request, model, code), user=request.user)
    if request.method == "DELETE":
        wanted.delete()
        return JsonResponse({})
    return JsonResponse(report(wanted) if wanted.state == SqlTrial.State.DONE else {"state": wanted.state})
