"""Changing an entity type's rules, whether or not it has had any."""

from scheduling import jobs
from scheduling.publishing import Publication
from scheduling.submitting import gate
from scheduling.submitting.models import Proposal
from tags.entities.definition import EntityDefinition, Population, job_code
from tags.entities.kind import EntityKind
from tags.models import EntityJob
from workbench.projects.models import Project, User


def give_population(
    user: User, project: Project, type_code: str, population: Population
) -> Publication | Proposal:
    """Its suppression rule stays."""
    job = EntityJob.objects.filter(project=project, code=job_code(type_code)).first()
    if job and job.published:
        return gate.amend(user, job, {"population": population.dump()}, job.stamp)
    stated = job.latest.data if job else {"kind": EntityKind.name, "code": type_code}
    definition = EntityDefinition.parse(stated | {"population": population.dump()})
    return gate.submit(user, project, definition, job.stamp if job else jobs.NEW)
