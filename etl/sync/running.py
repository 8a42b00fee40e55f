from contextlib import closing
from dataclasses import replace

from etl.sync import by_date, drift, incremental
from etl.sync.definition import SyncDefinition
from etl.sync.source import Source, opened
from scheduling.context import RunContext
from scheduling.kinds import Output, Result
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Content
from workbench.engine.types import TIMESTAMP
from workbench.projects import access, services
from workbench.projects.models import Role


def run(definition: SyncDefinition, context: RunContext) -> Result:
    run, project = context.run, context.run.job.project
    dataset = context.dataset(definition.code)
    if run.pk:
        # Errors quote the table's values.
        run.log_sources.get_or_create(dataset=dataset)
    else:
        access.require_role(context.user, project, Role.DEVELOPER)  # A trial shows its rows to whoever asks.
    with opened(definition, project, context.stage.budget, run.job) as source:
        context.log(f"Reading {definition.table}.")
        result: Result
        if definition.mode == "by_date":
            result = by_date.update(definition, context, dataset, source)
            _report(definition, context, source)
        else:
            if definition.mode == "incremental":
                content = incremental.mirror(definition, context, dataset, source)
            else:
                with closing(source.read(definition.fields)) as tables:
                    content = Content(definition.fields, context.stage.write(definition.fields, tables))
            report = _report(definition, context, source)
            result = Output(definition.code, replace(content, report=report), [])
    if run.pk:
        _note_comments(definition, dataset, source)
        if any(field.type == TIMESTAMP for field in definition.fields):
            services.fix_timezone(project, source.converter.zone.key)
    return result


def _report(definition: SyncDefinition, context: RunContext, source: Source) -> list[str]:
    notes = source.converter.notes
    if new := drift.new_columns(definition, source.table):
        names = ", ".join(f"“{name}”" for name in new)
        notes.append(f"New in {definition.table}, and not taken: {names}. Edit the sync to pick columns.")
    for note in notes:
        context.log(note)
    return notes


def _note_comments(definition: SyncDefinition, dataset: Dataset, source: Source) -> None:
    known = dict(dataset.notes.values_list("name", "comment"))
    for name in definition.columns:
        if (comment := source.table.columns[name].comment) != known.get(name, ""):
            dataset.notes.update_or_create(name=name, defaults={"comment": comment})
