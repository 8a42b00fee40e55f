from collections.abc import Iterable
from datetime import date

from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.context import RunContext
from scheduling.kinds import DatedInput, JobKind, Output, Sources, Use
from scheduling.models import Job, Run
from scheduling.submission.subject import Submission
from tags.audiences import borrowing, references
from tags.audiences.definition import AudienceDefinition, groups_code
from tags.audiences.lowering import Selection, select
from tags.effects import reach
from tags.entities import running
from tags.entities.checks import check_named, check_pinned, findings_in, record_traits
from tags.entities.definition import governing
from tags.entities.inputs import OfRun, Structures
from tags.entities.references import entity_jobs, tags_in
from tags.entities.wholeness import check_grants
from tags.serving import hold_back, suppression
from tags.tagging import computing
from workbench.catalog.datasets import Declaration, Note
from workbench.engine.errors import Finding, Invalid
from workbench.engine.lineage import Flow, trace
from workbench.engine.names import NAME_LENGTH
from workbench.engine.relation import Relation
from workbench.projects.models import Project, User


class AudienceKind(JobKind[AudienceDefinition]):
    name = "audience"
    label = _("Audience")
    icon = "users"
    definition = AudienceDefinition
    list_view = "audiences"
    page_view = "audience"
    edit_view = "audience_edit"
    follows_inputs = True

    def inputs(self, definition: AudienceDefinition) -> list[Use]:
        return references.inputs_of(definition)

    def outputs(self, definition: AudienceDefinition) -> list[Use]:
        groups = [Use(groups_code(definition.code), ("split",))] if definition.split else []
        return super().outputs(definition) + groups

    def governors(self, definition: AudienceDefinition, project: Project) -> QuerySet[Job]:
        return entity_jobs(project, references.entity_type_of(definition, project))

    def turn(self, definition: AudienceDefinition) -> int:
        return 2

    def check(self, definition: AudienceDefinition, project: Project, sources: Sources) -> list[Finding]:
        return check_references(definition, project) or findings_in(
            lambda: check_grants(
                select(definition, Structures(project, sources)).needed_whole, project, sources
            )
        )

    def declare(
        self, definition: AudienceDefinition, project: Project, sources: Sources
    ) -> list[Declaration]:
        record_traits(definition, project, type_code := references.entity_type_of(definition, project))
        notes = {"id": Note(f"The ID of the {type_code}", is_identifier=True)}
        names = {groups_code(definition.code): f"{definition.title[: NAME_LENGTH - 8]}: groups"}
        return [
            Declaration(
                code,
                names.get(code, definition.title),
                definition.description,
                rows.fields,
                notes,
                per_date=True,
                id_of=type_code,
            )
            for code, rows in _results(select(definition, Structures(project, sources)))
        ]

    def lineage(self, definition: AudienceDefinition, project: Project, sources: Sources) -> Iterable[Flow]:
        selection = select(definition, inputs := Structures(project, sources))
        return trace(_results(selection), inputs.opened.items())

    def fields_read(
        self, definition: AudienceDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        inputs = Structures(project, sources)
        return inputs.fields_read([select(definition, inputs).everyone()])

    def run(self, definition: AudienceDefinition, context: RunContext) -> list[Output]:
        inputs = OfRun(context)
        if findings := check_references(definition, inputs.project):
            raise Invalid(findings)
        selection = select(definition, inputs)
        running.check_population(governing(definition).population, inputs, context)
        return running.write([(code, rows.sort("id")) for code, rows in _results(selection)], inputs, context)

    def install(self, subject: Submission) -> list[str]:
        suppression.enforce(subject.job)
        return []

    def committed(self, run: Run) -> list[str]:
        return hold_back.judge(run)

    def dated_inputs(self, definition: AudienceDefinition, day: date) -> list[DatedInput]:
        return running.population_days(governing(definition).population, day)

    def effect_view(self, definition: AudienceDefinition, project: Project) -> str:
        return reach.effect_view(project, definition)

    def expandable(self, definition: AudienceDefinition) -> object:
        return [definition.dump().get("when"), governing(definition).dump().get("suppress")]

    def after_publishing(self, job: Job, user: User) -> None:
        computing.catch_up(user, job)

    def suggest_date(self, definition: AudienceDefinition, job: Job, user: User) -> date:
        return running.suggest_date(user, job.project, self.inputs(definition))


def check_references(definition: AudienceDefinition, project: Project) -> list[Finding]:
    type_code = references.entity_type_of(definition, project)
    tags = [*tags_in(definition.when, "when"), *references.suppression_tags(definition)]
    findings = [
        *check_named(definition, project, type_code, tags),
        *check_named(definition, project, type_code, references.named_audiences(definition), "audience"),
    ]
    # A mistyped type would have no suppression rule.
    if not findings and not (tags or references.named_audiences(definition)):
        known = list(project.entity_types.values_list("code", flat=True))
        if type_code not in known:
            choices = (
                gettext("one of {known}").format(known=", ".join(known))
                if known
                else gettext("make one first")
            )
            findings.append(
                Finding(
                    ("entity",),
                    gettext("Say which entity type the lists' IDs are of: {choices}.").format(
                        choices=choices
                    ),
                )
            )
    return findings or [
        *check_pinned(definition, project, type_code),
        *borrowing.check_rules(definition, project),
    ]


def _results(selection: Selection) -> list[tuple[str, Relation]]:
    definition = selection.definition
    groups = [(groups_code(definition.code), selection.groups())] if definition.split else []
    return [(definition.code, selection.members()), *groups]
