from typing import Any

import django_tables2 as tables
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from etl.sql import editing, templates, trials
from etl.sql.formatting import format_script
from scheduling import jobs
from scheduling.drawn.exchange import exchange, open_drawn
from scheduling.drawn.views import Saving, draws_canvas, kind_of
from scheduling.models import Job
from scheduling.views.jobs import JobTable, job_header, listed
from scheduling.workflows import macro_picker
from scheduling.workflows.trial_views import Choosing
from scheduling.workflows.trials import Question
from workbench.engine.language.tokens import macros_in_force
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import listing
from workbench.ui.words import Words


class PartTable(JobTable):
    description = tables.Column(verbose_name=_("Description"), orderable=False)

    class Meta:
        exclude = ("update", "last_state")
        sequence = ("name", "description", "...")


@project_page(Role.VISITOR)
def job_list(request: Request, project: Project, model: type[Job], about: Words) -> HttpResponse:
    kind = kind_of(model)
    table, title = PartTable if kind.is_part else JobTable, kind.plural
    found = listing(request, table, listed(model.objects.filter(project=project)), ["name", "code"])
    none_yet = gettext("No {title} yet").format(title=title.lower() if kind.is_part else title)
    words = {"title": title, "about": about, "none_yet": none_yet}
    return render(request, "sql/list.html", words | {"listing": found, "kind": kind})


@project_page(None)
def show(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    job = open_drawn(request, model, code)
    definition, written = job.shown.definition, job.outputs()
    named = {gettext("Reads"): job.inputs().exclude(pk__in=written), gettext("Writes"): written}
    seen = {title: access.restrict(each, request.user, Action.VIEW) for title, each in named.items()}
    context = {
        "parameters": (definition.parameters | definition.values).items(),
        "passes": definition.defaults.items(),
        "receives": list(definition.receives),
        "parts": [pin.job for pin in definition.pins.values()],
        "template": definition.template,
        "update": templates.update_for(definition),
        "lines": definition.written.rstrip().split("\n"),
        "tables": [(title, seen[title], each.count() - len(seen[title])) for title, each in named.items()],
    }
    return render(request, "sql/node.html", job_header(request, job) | context)


@never_cache
@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    job = open_drawn(request, model, code, Action.WRITE)
    return render(request, "sql/edit.html", {"job": job, "config": editing.config_of(request.user, job)})


@exchange(Action.WRITE)
def save_draft(request: Request, job: Job, posted: object) -> dict[str, Any]:
    change = Saving.parse(posted)
    definition = change.of(job)
    saved = jobs.save_draft(request.user, job.project, definition, change.stamp)
    return editing.state_of(request.user, saved, definition) | {"stamp": saved.stamp}


@exchange(Action.WRITE)
def format_sql(request: Request, job: Job, posted: object) -> dict[str, Any]:
    stated = Choosing.parse(posted).definition | {"kind": job.kind_name, "code": job.code}
    return {"sql": format_script(job.kind.definition.parse(stated).sql)}


@exchange(Action.WRITE)
def macros(request: Request, job: Job, posted: object) -> dict[str, Any]:
    asked = Choosing.parse(posted)
    day = asked.chosen_date()
    definition = trials.definition_in(asked, job, request.user)
    values = macro_picker.macros_on(day, job, definition, definition.values, request.user)
    used = [macro_picker.offer(values, text) for text in dict(macros_in_force(definition.script))]
    for each in used:
        if (name := each["text"][2:-1]) in definition.receives and name not in definition.values:
            each["value"] = gettext("From the upstream run")
    return macro_picker.offers_of(
        values, {gettext("Node parameters"): definition.parameters}, asked.typed
    ) | {"used": used}


@exchange(Action.WRITE)
def start_trial(request: Request, job: Job, posted: object) -> dict[str, Any]:
    return {"url": trials.start(request.user, job, Question.parse(posted)).get_absolute_url()}
