"""A trial run of a workflow, published or not, for one business date."""

import time
from dataclasses import replace
from datetime import date
from typing import Any

from django.template.loader import render_to_string

from scheduling import errands, runs
from scheduling.models import Errand, Job, Run, Trial
from scheduling.workflows import flow
from scheduling.workflows.definition import WorkflowDefinition
from scheduling.workflows.examining import findings_of
from scheduling.workflows.flow import End
from scheduling.workflows.nodes import Step
from scheduling.workflows.rehearsal import Rehearsal, Rehearsed
from scheduling.workflows.sight import Sight, first_time
from workbench.catalog import writing
from workbench.catalog.heartbeat import cause_of
from workbench.engine.budget import Budget
from workbench.engine.definitions import Definition
from workbench.engine.errors import Invalid
from workbench.engine.types import Type
from workbench.projects import access
from workbench.projects.models import User
from workbench.ui.cells import Heading

SAMPLES = ("deleted", "replaced", "added")


class Question(Definition):
    definition: dict[str, Any]
    business_date: date
    parameters: dict[str, str] = {}

    def seen_by(self, user: User, workflow: Job) -> Sight:
        named = {"kind": workflow.kind_name, "code": workflow.code}
        return Sight(user, workflow, WorkflowDefinition.parse(self.definition | named))


def start(user: User, workflow: Job, question: Question) -> Trial:
    access.require(user, access.Action.WRITE, workflow)
    runs.check_business_date(workflow.project, question.business_date)
    sight = question.seen_by(user, workflow)
    if findings := findings_of(sight.definition, sight.examined):
        raise Invalid(findings)
    return errands.start(Trial, user, workflow, question.dump())


def work(trial: Trial, budget: Budget) -> tuple[errands.Answer, errands.Shown]:
    question = Question.parse(trial.question)
    sight = question.seen_by(trial.user, trial.job)
    definition, day = sight.definition, question.business_date
    planned = {str(r.dataset): r.dataset for each in sight.examined.values() for r in each.registrations}
    shared = {"business_date": day, "planned_at": first_time(trial.job, definition, day)}
    parent, so_far = Run(job=trial.job, parameters=question.parameters, **shared), Rehearsed(planned)
    parent.definition = definition
    nodes, report = {node.id: node for node in definition.nodes}, []
    ends: dict[str, End | None] = {}
    with writing.staging(budget) as stage:
        for step in definition.steps():
            budget.check()
            run = Run(job=step.job, parent=parent, node=step.id, parameters=question.parameters, **shared)
            run.definition = definition.only(step.id)
            stage.budget = replace(
                budget, seconds=step.settings.timeout or budget.seconds, began=time.monotonic()
            )
            context = Rehearsal(run, trial.user, stage, _ignore, _ignore, so_far)
            ends[step.id], told = _try(step, context, flow.unmet(nodes[step.id].after, ends))
            report.append({"id": step.id, "title": nodes[step.id].name or step.job.name} | told)
    return {"nodes": report}, so_far.read


def _ignore(*_: object) -> None:
    pass


def _try(step: Step[Any], context: Rehearsal, unmet: str) -> tuple[End, dict[str, Any]]:
    if unmet:
        return End.NEITHER, {"state": "skipped", "note": unmet}
    if step.settings.flag == "prohibit":
        return End.SUCCESS, {"state": "skipped", "note": flow.PROHIBITED}
    before = dict(context.so_far.written)
    try:
        writes = list(map(context.write, step.kind.run(step, context)))
    except Exception as error:
        context.so_far.written = before
        return End.FAILURE, {"state": "failed", "note": cause_of(error, f"A trial run of {step.job}")}
    context.so_far.runs[step.id] = context.run
    if any(write.get("gives_way") for write in writes):
        return End.NEITHER, {"state": "superseded", "writes": writes}
    return End.SUCCESS, {"state": "succeeded", "writes": writes}


def report(trial: Errand) -> errands.Answer:
    """As the page shows it."""
    from workbench.ui.grid import Rows  # Only pages with rows import the data stack.

    answer = errands.collect(trial, [trial.user])
    for write in (write for node in answer.get("nodes", ()) for write in node.get("writes", ())):
        samples = ((name, write["samples"].get(name)) for name in SAMPLES)
        write["samples"] = [
            (name, write[name], Rows.from_texts(list(map(_heading, sample["headings"])), sample["rows"]))
            for name, sample in samples
            if sample and sample["rows"]
        ]
    for node in (node for node in answer.get("nodes", ()) if "shown" in node):
        node["shown"] = Rows.from_texts(list(map(_heading, node["shown"]["headings"])), node["shown"]["rows"])
    if "error" in answer:
        return answer
    context = answer | {"day": trial.question["business_date"]}
    return {"html": render_to_string("workflows/_trial.html", context)}


def _heading(stored: list[Any]) -> Heading:
    name, type, is_identifier = stored
    return Heading(name, Type.parse(type), is_identifier=is_identifier)
