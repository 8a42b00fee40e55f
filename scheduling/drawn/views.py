"""The pages and exchanges that all drawn kinds have. `routes` gives each kind its own."""

from datetime import date
from typing import Any

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.translation import gettext

from scheduling import jobs, registry, runs
from scheduling.drawn.exchange import exchange, open_drawn
from scheduling.forms import JobForm
from scheduling.kinds import JobKind
from scheduling.models import Job, KindManager
from scheduling.submitting import gate
from scheduling.submitting.models import Proposal
from scheduling.views.jobs import JobTable, listed
from workbench.engine.definitions import Definition
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to, tell_page
from workbench.ui.lists import listing
from workbench.ui.words import Words

# X6 and Ace write style elements. Scripts stay as strict as everywhere.
draws_canvas = csp_update({"style-src": [SELF, UNSAFE_INLINE]})


class Saving(Definition):
    definition: dict[str, Any]
    stamp: int
    renamed: dict[str, dict[str, Any]] = {}
    """The settings that each node had before one of its fields was given another name."""

    def of(self, job: Job) -> Any:
        return job.kind.definition.parse(self.definition | {"kind": job.kind_name, "code": job.code})


class Publishing(Saving):
    ask: bool = False
    """Opens the Submitting Log even if there is nothing to report."""


class Running(Definition):
    business_date: date
    parameters: dict[str, str] = {}


def routes(name: str, noun: Words) -> list[URLPattern]:
    """They are included with the key `model`, which is the kind's proxy."""
    return [
        path("new-canvas/", new, {"noun": noun}, f"{name}_new"),
        path("<code>/details/", details, {"noun": noun}, f"{name}_details"),
        path("<code>/publish/", publish, name=f"{name}_publish"),
        path("<code>/run/", run, name=f"{name}_run"),
    ]


@project_page(Role.VISITOR)
def job_list(
    request: Request, project: Project, model: type[Job], title: Words, about: Words
) -> HttpResponse:
    found = listing(request, JobTable, listed(model.objects.filter(project=project)), ["name", "code"])
    words = {"title": title, "about": about, "none_yet": gettext("No {title} yet").format(title=title)}
    return render(request, "drawn/list.html", words | {"listing": found, "kind": kind_of(model)})


def kind_of(model: type[Job]) -> JobKind[Any]:
    assert isinstance(model.objects, KindManager)
    return registry.kind(model.objects.kind_name)


def _owner_help(request: Request, kind: JobKind[Any]) -> dict[str, Any]:
    if kind.is_part:
        return {"owner_help": ""}
    whose = (
        gettext("the project's")
        if kind.runs_as(request.project.home, request.user).is_service
        else gettext("its owner's")
    )
    where = (
        gettext("In production it runs with {whose} permissions, and its outputs are its owner's.")
        if request.project.is_development
        else gettext("It runs with {whose} permissions, and its outputs are its owner's.")
    )
    return {"owner_help": where.format(whose=whose)}


@project_page(Role.DEVELOPER)
def new(request: Request, project: Project, model: type[Job], noun: Words) -> HttpResponse:
    made = kind_of(model)
    form = JobForm(request.POST or None, project, None, JobForm.values_of(None, request.user), noun)
    if form.is_valid():
        with form.catching():
            definition = made.begin(form.header() | {"kind": made.name}, project, request.GET)
            return go_to(
                request, jobs.save_draft(request.user, project, definition, jobs.NEW).url(made.edit_view)
            )
    return render(
        request,
        "drawn/_details.html",
        {"form": form, "kind": made, "is_new": True} | _owner_help(request, made),
    )


@project_page(None)
def details(request: Request, project: Project, model: type[Job], noun: Words, code: str) -> HttpResponse:
    """The page makes the answer part of its draft, as it does any edit."""
    job = open_drawn(request, model, code, Action.WRITE)
    form = JobForm(request.POST or None, project, job, JobForm.values_of(job, request.user), noun)
    if form.is_valid():
        return tell_page("details-chosen", form.header())
    form.draw_as(request.user, job.latest.definition)
    return render(request, "drawn/_details.html", {"form": form, "job": job} | _owner_help(request, job.kind))


@exchange(Action.WRITE)
def publish(request: Request, job: Job, posted: object) -> dict[str, Any]:
    asked = Publishing.parse(posted)
    outcome = gate.submit(request.user, job.project, asked.of(job), asked.stamp, asked.ask)
    if isinstance(outcome, Proposal):
        return {"stamp": outcome.stamp, "log": outcome.log_url}
    assert outcome.job.published
    return {"stamp": outcome.job.stamp, "revision": outcome.job.published.number, "notes": outcome.notes}


@exchange(Action.WRITE)
def run(request: Request, job: Job, posted: object) -> dict[str, Any]:
    asked = Running.parse(posted)
    order = runs.RunOrder(asked.business_date, parameters=asked.parameters)
    return {"id": runs.start_run(request.user, job, order).pk}
