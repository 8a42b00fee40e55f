"""An audience as one user sees it on one business date, whether or not it is published."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from scheduling.publishing import Publication
from scheduling.submitting.models import Proposal
from tags.audiences import counting
from tags.audiences.definition import AudienceDefinition
from tags.audiences.lowering import WHEN, select
from tags.audiences.references import entity_type_of
from tags.audiences.splits import group_of
from tags.entities import populations
from tags.entities.amending import give_population
from tags.entities.evaluation import parse_id, prepare
from tags.entities.inputs import Reader
from tags.entities.references import entity_jobs, nodes_in, tags_in
from tags.entities.truth import combined
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget
from workbench.engine.errors import Place, UserError
from workbench.engine.expressions import Column
from workbench.engine.plan import Project as Computed
from workbench.engine.relation import Relation
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Verdict:
    is_member: bool
    group: str | None
    """A member's, which may be the hold-out."""
    truths: Mapping[Place, bool | None]
    """Of each test, group and set, and of ("suppress",). None is unknown. Empty if the ID is out of range."""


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

    def verdict(self, id: str, budget: Budget | None = None) -> Verdict:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        if (only := parse_id(id, select(self.definition, self.reader).id.type)) is None:
            return Verdict(False, None, {})
        selection = select(self.definition, self.reader, only)
        truths = selection.truths
        parts = {at: combined(node, at, truths) for at, node in nodes_in(self.definition.when, WHEN)} | {
            **truths
        }
        asked = [selection.is_member(truths), group_of(self.definition, selection.id), *parts.values()]
        plan = Computed(selection.plan, tuple((Column.new(each.type), each) for each in asked))
        for is_member, group, *found in rows(plan, budget=budget):
            return Verdict(
                bool(is_member), group if is_member else None, dict(zip(parts, found, strict=True))
            )
        return Verdict(False, None, {})


def evaluate(
    user: User,
    project: Project,
    definition: AudienceDefinition,
    day: date | None = None,
    replaced: Mapping[Dataset, Relation] | None = None,
) -> Evaluation:
    """By default on the latest date that it can be. Raises `Invalid`, `NoRows` or `Forbidden`."""
    return Evaluation(*prepare(user, project, definition, day, replaced))


def adopt_population(user: User, project: Project, definition: AudienceDefinition) -> Publication | Proposal:
    """Gives its entity type every ID seen in the source of its tags, unless that has a population by now."""
    type_code = entity_type_of(definition, project)
    if any(job.shown.definition.population for job in entity_jobs(project, type_code)):
        raise UserError(f"The entity type {type_code} has been given a population meanwhile.")
    if (offered := populations.offer(project, tags_in(definition.when))) is None:
        raise UserError(f"Choose a population for {type_code} under Entity types.")
    return give_population(user, project, type_code, offered)
