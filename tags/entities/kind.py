"""An entity type's rules are a job with no runs, so that they have revisions and pass every check."""

from collections.abc import Container

from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.context import RunContext
from scheduling.kinds import JobKind, Output, Sources, Use
from scheduling.models import Job
from scheduling.submission.subject import Submission
from tags.audiences import borrowing
from tags.effects import reach
from tags.entities.checks import check_named, findings_in
from tags.entities.definition import EntityDefinition, governing
from tags.entities.frames import Frame
from tags.entities.inputs import Structures
from tags.entities.populations import population_plan
from tags.entities.references import nodes_in, tags_in, traits_of
from tags.serving import suppression
from workbench.catalog.datasets import Declaration
from workbench.engine.errors import Finding, UserError
from workbench.projects.models import Project


class EntityKind(JobKind[EntityDefinition]):
    name = "entity"
    label = _("Entity type")
    icon = "users"
    definition = EntityDefinition
    list_view = "entity_types"
    page_view = "entity_type"
    edit_view = "entity_type_edit"
    computes = False

    def inputs(self, definition: EntityDefinition) -> list[Use]:
        population = definition.population
        named = [Use(population.dataset, ("population", "dataset"))] if population else []
        return named + tags_in(definition.suppress, "suppress")

    def awaited(self, definition: EntityDefinition) -> list[Use]:
        return []

    def outputs(self, definition: EntityDefinition) -> list[Use]:
        return []

    def governed(self, job: Job) -> QuerySet[Job]:
        of_type = job.project.jobs.filter(traits__entity_type__code=job.shown.definition.type)
        return of_type.select_related("project").order_by("-kind_name", "pk")

    def groundwork(self, definition: EntityDefinition, missing: Container[str]) -> EntityDefinition | None:
        """A tag that its suppression rule names may itself need the population."""
        named = (use.reference.rpartition(".")[2] for use in tags_in(definition.suppress))
        if definition.population and any(code in missing for code in named):
            return definition.model_copy(update={"suppress": None})
        return None

    def check(self, definition: EntityDefinition, project: Project, sources: Sources) -> list[Finding]:
        inputs, population = Structures(project, sources), definition.population
        if population and traits_of(project, population.dataset):
            message = gettext("A population is a table or an offline dataset, not a tag or an audience.")
            return [Finding(("population", "dataset"), message)]
        if findings := findings_in(lambda: population_plan(population, inputs)):
            return [finding.under("population") for finding in findings]
        frame = Frame(inputs, population_plan(population, inputs))
        tags = tags_in(definition.suppress, "suppress")
        return list(check_named(definition, project, definition.type, tags)) or findings_in(
            lambda: frame.tests(nodes_in(definition.suppress, ("suppress",)))
        )

    def declare(self, definition: EntityDefinition, project: Project, sources: Sources) -> list[Declaration]:
        project.entity_types.get_or_create(code=definition.type)
        return []

    def install(self, subject: Submission) -> list[str]:
        governed, rules = self.governed(subject.job), subject.job.published
        stale = governed.filter(runs__isnull=False, traits__method__in=("", "rules")).distinct()
        before = [(job, governing(job.shown.definition)) for job in stale.exclude(published__pins=rules)]
        now, notes = subject.job.shown.definition, []
        if any(job.kind_name == "audience" and old.suppress != now.suppress for job, old in before):
            meanwhile = (" " + gettext("Until then, they are neither served nor delivered.")) * bool(
                now.suppress
            )
            notes.append(
                gettext("Each audience's latest date is computed again at once.{meanwhile}").format(
                    meanwhile=meanwhile
                )
            )
        if any(old.population != now.population for _, old in before):
            notes.append(gettext("The population holds from the next run of its tags and audiences."))
        if now.suppress and (borrowers := borrowing.ignoring(subject.job)):
            suppression.withdraw_borrowed(borrowers)
            notes.append(
                gettext("Other projects' audiences that use its tags stop until they have this rule too.")
            )
        return notes

    def effect_view(self, definition: EntityDefinition, project: Project) -> str:
        return reach.effect_view(project, definition)

    def expandable(self, definition: EntityDefinition) -> object:
        return definition.dump().get("suppress")

    def run(self, definition: EntityDefinition, context: RunContext) -> list[Output]:
        raise UserError(gettext("An entity type has no runs. Run its tags and audiences."))
