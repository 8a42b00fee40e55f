"""A trial run of a script, published or not, for one business date."""

from dataclasses import replace
from typing import Any

from django.template.defaultfilters import pluralize

from etl.models import SqlTrial
from etl.sql.definition import SqlDefinition
from etl.sql.parsing import parse_script
from etl.sql.running import Done, ScriptRun
from etl.sql.statements import Create, Fault, Set, blaming
from scheduling import errands, jobs, runs
from scheduling.functions.rights import require_usable
from scheduling.kinds import Output, Result
from scheduling.models import Job, Run
from scheduling.workflows.rehearsal import Rehearsal, Rehearsed
from scheduling.workflows.sight import first_time
from scheduling.workflows.trials import Question
from workbench.catalog import writing
from workbench.engine.budget import Budget
from workbench.engine.errors import Invalid
from workbench.projects import access, codes
from workbench.projects.models import User


def definition_in(question: Question, job: Job, user: User) -> SqlDefinition:
    stated = question.definition | {"kind": job.kind_name, "code": job.code}
    return job.pin(SqlDefinition.parse(stated), user)


def start(user: User, job: Job, question: Question) -> SqlTrial:
    access.require(user, access.Action.WRITE, job)
    runs.check_business_date(job.project, question.business_date)
    definition = definition_in(question, job, user)
    require_usable(definition, job.project, [user])
    if faults := definition.assembly.faults or parse_script(definition.script).faults:
        raise Invalid(definition.finding(str(fault), fault.span) for fault in faults)
    return errands.start(SqlTrial, user, job, question.dump())


def work(trial: SqlTrial, budget: Budget) -> tuple[errands.Answer, errands.Shown]:
    """Each statement is told of as a workflow's node is. One that fails ends it, and is told first."""
    question, job = Question.parse(trial.question), trial.job
    day, so_far, report = question.business_date, Rehearsed({}), list[dict[str, Any]]()
    definition = definition_in(question, job, trial.user)
    planned_at = first_time(job, definition, day)
    run = Run(job=job, business_date=day, planned_at=planned_at, parameters=question.parameters)
    run.definition = definition
    with writing.staging(budget) as stage:
        # The script keeps its own view of what it has written, so it reads through a rehearsal of its own.
        reader, writer = (
            Rehearsal(run, trial.user, stage, _ignore, _ignore, each)
            for each in (replace(so_far, written={}), so_far)
        )
        script = ScriptRun(definition, reader)
        for statement in script.statements:
            title = {"title": script.title(statement)}
            try:
                done = script.run(statement)
                writer.read_per_date = reader.read_per_date
                with blaming(statement.span):
                    _check_write(done, trial.user, definition)
                    report.append(title | {"state": "succeeded"} | _told(done, writer))
            except Fault as fault:
                cause = definition.finding(str(fault), fault.span).message
                report.insert(0, title | {"state": "failed", "note": f"{cause}\nA run would write nothing."})
                break
    return {"nodes": report}, so_far.read


def _ignore(*_: object) -> None:
    pass


def _check_write(done: Done, user: User, definition: SqlDefinition) -> None:
    """A run relies on submission for these, which a trial has not been through."""
    if done.update and (table := done.update.dataset).pk:
        access.require(user, access.Action.READ, table)
        access.require(user, access.Action.WRITE, table)
    elif done.update:
        codes.check_free(table.project, table.code, jobs.holder(definition))


def _told(done: Done, rehearsal: Rehearsal) -> dict[str, Any]:
    statement, table, relation = done.resolved.statement, done.resolved.target, done.resolved.relation
    if isinstance(statement, Set):
        name = statement.parameter.text
        return {"note": f"Its direct descendants would get ${{{name}}} as “{rehearsal.run.passed[name]}”."}
    if table is None:
        assert relation
        first = f"The first {len(done.first_rows):,} of " * (len(done.first_rows) < done.count)
        shown = rehearsal.show(relation.fields, list(done.first_rows))
        return {"note": f"{first}{done.count:,} row{pluralize(done.count)}.", "shown": shown}
    if done.update is None:
        return {"note": f"{table} exists already." if table.pk else f"Publishing registers {table}."}
    result: Result = done.update
    if isinstance(statement, Create) and statement.renews:
        result = Output(table.code, writing.Content(table.fields, done.update.batch.files), [])
    write = rehearsal.write(result)
    return {"writes": [write], "state": "superseded" if write.get("gives_way") else "succeeded"}
