"""A tag. One that shows a metric is a view, so it copies no data and needs no run."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.context import RunContext
from scheduling.kinds import DatedInput, JobKind, Output, Sources, Use
from scheduling.models import Job
from tags.effects import reach
from tags.entities import running
from tags.entities.checks import check_named, check_pinned, findings_in
from tags.entities.events import dated_input, refuse_bad_dates
from tags.entities.inputs import OfRun, Structures
from tags.entities.references import entity_jobs
from tags.entities.wholeness import check_grants
from tags.tagging import computing, declaring, lists, references
from tags.tagging.definition import ListTag, MetricTag, PreferenceTag, TagDefinition
from tags.tagging.lowering import lower, needed_whole
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.lineage import Flow, trace
from workbench.projects.models import Project, User


class TagKind(JobKind[TagDefinition]):
    name = "tag"
    label = _("Tag")
    icon = "tag"
    definition = TagDefinition
    list_view = "tags"
    page_view = "tag"
    edit_view = "tag_edit"
    idle = Q(traits__method="metric") | Q(traits__retired=True)
    follows_inputs = True

    def has_runs(self, data: Mapping[str, Any]) -> bool:
        return data.get("method") != "metric" and data.get("status") != "retired"

    def inputs(self, definition: TagDefinition) -> list[Use]:
        return [] if definition.is_retired else references.inputs_of(definition)

    def governors(self, definition: TagDefinition, project: Project) -> QuerySet[Job]:
        if not references.takes_population(definition):
            return Job.objects.none()
        return entity_jobs(project, references.entity_type_of(definition, project))

    def turn(self, definition: TagDefinition) -> int:
        return int(references.takes_population(definition))

    def abandoned(self, job: Job) -> list[Dataset]:
        return list(job.own_outputs()) if job.shown.definition.is_retired else []

    def check(self, definition: TagDefinition, project: Project, sources: Sources) -> list[Finding]:
        if definition.is_retired:
            return []
        if isinstance(definition, MetricTag):
            findings = list(_check_metric(definition, project, sources[definition.dataset]))
        else:
            findings = _check_references(definition, project)
        return findings or findings_in(lambda: _check_plan(definition, project, sources))

    def declare(self, definition: TagDefinition, project: Project, sources: Sources) -> list[Declaration]:
        return declaring.declare(definition, project, sources)

    def lineage(self, definition: TagDefinition, project: Project, sources: Sources) -> Iterable[Flow]:
        if definition.is_retired:
            return []
        rows = lower(definition, inputs := Structures(project, sources))
        return trace([(definition.code, rows)], inputs.opened.items())

    def fields_read(
        self, definition: TagDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        """What its plan does not read, such as a list's population, it needs whole, as a view does."""
        if definition.is_retired or isinstance(definition, MetricTag):
            return {}
        inputs = Structures(project, sources)
        return {name: read for name, read in inputs.fields_read([lower(definition, inputs)]).items() if read}

    def run(self, definition: TagDefinition, context: RunContext) -> list[Output]:
        if definition.is_retired:
            raise UserError(gettext("It is retired, so it no longer runs."))
        if isinstance(definition, MetricTag):
            return _confirm(definition, context)
        inputs, notes = OfRun(context), []
        if findings := _check_references(definition, inputs.project):
            raise Invalid(findings)
        rows = lower(definition, inputs)
        running.check_population(references.population_of(definition), inputs, context)
        if isinstance(definition, PreferenceTag):
            source = inputs.rows(definition.source)
            refuse_bad_dates(source, definition.date, context.engine, context.stage.budget)
            return running.write([(definition.code, rows)], inputs, context)
        if isinstance(definition, ListTag):
            notes = list(lists.examine(definition, rows.plan, inputs, context))
        return running.write([(definition.code, rows.sort("id"))], inputs, context, notes)

    def dated_inputs(self, definition: TagDefinition, day: date) -> list[DatedInput]:
        if isinstance(definition, PreferenceTag):
            return dated_input(definition.source, definition.date, definition.window, day)
        return running.population_days(references.population_of(definition), day)

    def effect_view(self, definition: TagDefinition, project: Project) -> str:
        return reach.effect_view(project, definition)

    def expandable(self, definition: TagDefinition) -> object:
        data = definition.dump()
        conditions = [layer["when"] for layer in data.get("layers", [])]
        return [*conditions, *(data.get(key) for key in ("edges", "filter", "formula"))]

    def after_publishing(self, job: Job, user: User) -> None:
        computing.catch_up(user, job)

    def suggest_date(self, definition: TagDefinition, job: Job, user: User) -> date:
        from tags.tagging.dates import latest_with_data  # Only work on rows imports the data stack.

        return latest_with_data(user, job.project, definition) or job.project.yesterday()


def _check_references(definition: TagDefinition, project: Project) -> list[Finding]:
    type_code = references.entity_type_of(definition, project)
    findings = list(check_named(definition, project, type_code, references.named_tags(definition)))
    if not findings and references.takes_population(definition):
        findings += check_pinned(definition, project, type_code)
    return findings


def _check_plan(definition: TagDefinition, project: Project, sources: Sources) -> None:
    rows = lower(definition, inputs := Structures(project, sources))
    declaring.check_lookup(definition, project, rows.fields[1].type)
    check_grants(needed_whole(definition, inputs), project, sources)


def _check_metric(definition: MetricTag, project: Project, source: Dataset) -> Iterator[Finding]:
    if references.maker_of(definition, project) is None:
        yield Finding(("dataset",), gettext("{source} is not an offline dataset.").format(source=source))
    elif definition.metric not in (metrics := [field.name for field in source.fields[1:]]):
        yield Finding(
            ("metric",),
            gettext("{source} has no metric “{metric}”, only {metrics}.").format(
                source=source, metric=definition.metric, metrics=", ".join(metrics)
            ),
        )


def _confirm(definition: MetricTag, context: RunContext) -> list[Output]:
    snapshot = context.read(definition.dataset, or_earlier=False)
    if definition.metric not in snapshot.relation.names:
        raise UserError(
            gettext("{version} was made before it had “{metric}”. Run that date again.").format(
                version=snapshot.version, metric=definition.metric
            )
        )
    context.log("A metric tag shows its dataset's result, so there is nothing to write.")
    return []
