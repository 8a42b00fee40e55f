"""Every ID of an entity type, and what to offer a type that needs them and has none."""

from collections.abc import Iterable

from django.utils.translation import gettext

from scheduling.kinds import Use
from scheduling.lineage import writers_of
from tags.entities.definition import Population
from tags.entities.events import rows_within
from tags.entities.frames import distinct_ids, id_column
from tags.entities.inputs import Inputs
from tags.entities.references import traits_of
from tags.models import OfflineDataset
from workbench.engine.errors import Finding, Place, UserError, findings_of
from workbench.engine.plan import Plan
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


class PopulationRequired(Finding):
    """`offer` gives the population to propose."""


def population_plan(population: Population | None, inputs: Inputs) -> Plan | None:
    """Its distinct IDs."""
    if population is None:
        return None
    source = inputs.rows(population.dataset)
    try:
        id = id_column(source, population.field)
        return distinct_ids(rows_within(source, population.date, "all", inputs.macros.business_date), id)
    except UserError as error:
        cause = findings_of(error)[0].message
        raise UserError(
            gettext("The population {dataset} does not fit. {cause}").format(
                dataset=population.dataset, cause=cause
            )
        ) from None


def offer(project: Project, tags: Iterable[Use]) -> Population | None:
    """Every ID seen in the source of the first of these tags that leads to one in the project."""
    for use in tags:
        traits = traits_of(project, use.reference)
        if traits is None or traits.job.project != project:
            continue
        job = traits.job
        if traits.method == "metric":
            maker = writers_of(job.inputs()).filter(pk__in=OfflineDataset.objects.values("pk")).first()
            job = maker if maker and maker.project == project else job
        definition = job.shown.definition
        if getattr(definition, "method", "") in ("form", "preference"):
            return Population(dataset=definition.source, field=definition.entity.field, date=definition.date)
        above = [each for each in job.kind.inputs(definition) if _is_other(each, use, project)]
        if found := offer(project, above if job == traits.job else []):
            return found
    return None


def _is_other(one: Use, other: Use, project: Project) -> bool:
    return split_reference(one.reference, project) != split_reference(other.reference, project)


def required(project: Project, type_code: str, tags: Iterable[Use], place: Place) -> Finding:
    advice = f"Give the entity type {type_code} a population"
    if offered := offer(project, tags):
        dated = f", date: {_flow(offered.date.dump())}" if offered.date else ""
        advice += (
            f", such as every ID seen in {offered.dataset}: {{kind: entity, code: {type_code}, "
            f"population: {{dataset: {offered.dataset}, field: {offered.field}{dated}}}}}"
        )
    cause = gettext("An ID with no row at all would meet this, so a population is required.")
    return PopulationRequired(place, f"{cause} {advice}.")


def _flow(keys: dict[str, str]) -> str:
    return f"{{{', '.join(f'{key}: {value}' for key, value in keys.items())}}}"
