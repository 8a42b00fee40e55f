"""What the runs of tags and audiences do alike."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import date

from scheduling.context import RunContext
from scheduling.kinds import DatedInput, Output, Use
from scheduling.usage import Phase
from tags.entities.dates import latest_date
from tags.entities.definition import Population
from tags.entities.events import dated_input, refuse_bad_dates
from tags.entities.inputs import OfRun
from workbench.catalog.writing import Content
from workbench.engine.errors import UserError
from workbench.engine.relation import Relation
from workbench.projects.models import Project, User


def write(
    results: Iterable[tuple[str, Relation]], inputs: OfRun, context: RunContext, notes: Sequence[str] = ()
) -> list[Output]:
    """Each result is an output's code and its rows."""
    from workbench.engine.execution import stream  # Only work on rows imports the data stack.

    context.end_step(Phase.CHECK)
    for note in notes:
        context.log(note)
    outputs = []
    for code, rows in results:
        with closing(stream(rows.plan, context.engine, context.stage.budget)) as tables:
            files = context.stage.write(rows.fields, tables)
        outputs.append(Output(code, Content(rows.fields, files, report=list(notes)), inputs.datasets))
    return outputs


def check_population(population: Population | None, inputs: OfRun, context: RunContext) -> None:
    if population:
        refuse_bad_dates(
            inputs.rows(population.dataset), population.date, context.engine, context.stage.budget
        )


def population_days(population: Population | None, day: date) -> list[DatedInput]:
    return dated_input(population.dataset, population.date, "all", day) if population else []


def suggest_date(user: User, project: Project, uses: Sequence[Use]) -> date:
    try:
        return latest_date(user, project, uses)
    except UserError:
        return project.yesterday()
