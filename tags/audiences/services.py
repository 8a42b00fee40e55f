"""An audience as one user sees it on one business date, whether or not it is published."""

from dataclasses import dataclass
from datetime import date

from django.utils.translation import gettext

from scheduling.publishing import Publication
from scheduling.submitting.models import Proposal
from tags.audiences import counting
from tags.audiences.definition import AudienceDefinition
from tags.audiences.lowering import select
from tags.audiences.references import entity_type_of
from tags.entities import populations
from tags.entities.amending import give_population
from tags.entities.evaluation import prepare
from tags.entities.inputs import Reader
from tags.entities.references import entity_jobs, tags_in
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.relation import Relation
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Evaluation:
    definition: AudienceDefinition
    reader: Reader
    """It has the business date, and the snapshots that have been read."""

    def members(self) -> Relation:
        """`id`, less any hold-out: what a run would store."""
        return select(self.definition, self.reader).members()

    def groups(self) -> Relation:
        """`id, group`, held-out members too."""
        return select(self.definition, self.reader).groups()

    def count(self, budget: Budget | None = None) -> counting.Count:
        return counting.count(select(self.definition, self.reader), budget)


def evaluate(
    user: User, project: Project, definition: AudienceDefinition, day: date | None = None
) -> Evaluation:
    """By default on the latest date that it can be. Raises `Invalid`, `NoRows` or `Forbidden`."""
    return Evaluation(*prepare(user, project, definition, day))


def adopt_population(user: User, project: Project, definition: AudienceDefinition) -> Publication | Proposal:
    """Gives its entity type every ID seen in the source of its tags, unless that has a population by now."""
    type_code = entity_type_of(definition, project)
    if any(job.shown.definition.population for job in entity_jobs(project, type_code)):
        raise UserError(
            gettext("The entity type {type_code} has been given a population meanwhile.").format(
                type_code=type_code
            )
        )
    if (offered := populations.offer(project, tags_in(definition.when))) is None:
        raise UserError(
            gettext("Choose a population for {type_code} under Entity types.").format(type_code=type_code)
        )
    return give_population(user, project, type_code, offered)
