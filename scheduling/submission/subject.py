from dataclasses import dataclass
from functools import cached_property

from scheduling import dependencies
from scheduling.definitions import JobDefinition
from scheduling.kinds import Sources, Use
from scheduling.models import Dependency, Job
from workbench.catalog.models import Dataset
from workbench.catalog.reading import find_dataset
from workbench.engine.errors import UserError
from workbench.projects.codes import split_reference, taken_codes
from workbench.projects.models import User
from workbench.projects.services import possible_owners


@dataclass(frozen=True)
class Submission:
    """A definition that a user wants to put in force, with the names in it resolved as they see them."""

    user: User
    job: Job
    definition: JobDefinition

    @cached_property
    def inputs(self) -> list[Use]:
        """Less the tables that publishing it will make."""
        job = self.job
        targets = {split_reference(use.reference, job.project) for use in job.kind.makes(self.definition)}
        taken = taken_codes(job.project) if targets else set()
        unmade = {(home, code) for home, code in targets if home == job.project.code and code not in taken}
        uses = job.kind.inputs(self.definition)
        return [use for use in uses if split_reference(use.reference, job.project) not in unmade]

    @property
    def targets(self) -> set[Dataset]:
        uses = self.job.kind.targets(self.definition)
        return {self.sources[use.reference] for use in uses if use.reference in self.sources}

    @property
    def outputs(self) -> list[Use]:
        return self.job.kind.outputs(self.definition)

    @cached_property
    def sources(self) -> Sources:
        return {
            use.reference: find_dataset(self.user, self.job.project, use.reference) for use in self.inputs
        }

    @cached_property
    def owner(self) -> User:
        if self.definition.owner in (None, self.job.owner.username):
            return self.job.owner
        if owner := possible_owners(self.job.project).filter(username=self.definition.owner).first():
            return owner
        raise UserError(f"“{self.definition.owner}” is not a developer or admin of {self.job.project.code}.")

    @cached_property
    def dependencies(self) -> list[Dependency]:
        job, definition = self.job, self.definition
        awaited = {use.reference for use in job.kind.awaited(definition)}
        stated = {dependencies.find_upstream(self.user, job, each.job): each for each in definition.depends}
        return dependencies.resolve(
            job, [self.sources[each] for each in awaited & self.sources.keys()], stated
        )

    def readers_of(self, source: Dataset) -> set[User]:
        """Who must be able to read it when the job runs."""
        runner = self.job.kind.runs_as(self.job.project, self.owner)
        return {runner, self.owner} if source.restricted else {runner}
