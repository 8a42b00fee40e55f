from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.utils.translation import gettext

from scheduling import dependencies
from scheduling.code import Code
from scheduling.definitions import JobDefinition
from scheduling.kinds import Sources, Use
from scheduling.models import Dependency, Job
from workbench.catalog.models import Dataset
from workbench.catalog.reading import find_dataset
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.codes import split_reference, taken_codes
from workbench.projects.models import User
from workbench.projects.services import possible_owners


@dataclass(frozen=True)
class Submission:
    """A definition that a user wants to put in force, with the names in it resolved as they see them."""

    user: User
    job: Job
    definition: JobDefinition
    warnings: list[tuple[str, Finding]] = field(default_factory=list)
    """Those of the checks that it has passed, each after its check's name."""
    _found: dict[str, Dataset] = field(default_factory=dict, init=False)

    def anew(self, definition: JobDefinition) -> "Submission":
        """Part of the way through publishing, which may have made or changed the tables that it writes."""
        fresh = Submission(self.user, self.job, definition)
        fresh._found.update({} if self.written else self._found)
        return fresh

    @cached_property
    def code(self) -> list[Code]:
        return self.job.kind.code(self.definition)

    def is_in_code(self, finding: Finding) -> bool:
        return any(finding.place[: len(code.place)] == code.place for code in self.code)

    @cached_property
    def missing(self) -> list[tuple[Use, Finding]]:
        """The jobs that it uses and that are not there; or else, such datasets."""
        return list(self._unfound(self.job.kind.uses(self.definition), self._find_used)) or list(
            self._unfound(self.inputs, self.find_source)
        )

    def _unfound(self, uses: list[Use], find: Callable[[str], object]) -> Iterator[tuple[Use, Finding]]:
        for use in uses:
            try:
                find(use.reference)
            except UserError as error:
                yield use, use.finding(str(error))

    def _find_used(self, reference: str) -> None:
        used = access.find(Job.objects.all(), self.user, *split_reference(reference, self.job.project))
        if used.published is None:
            raise UserError(gettext("{used} has only a draft. Publish it first.").format(used=used))

    def find_source(self, reference: str) -> Dataset:
        if reference not in self._found:
            self._found[reference] = find_dataset(self.user, self.job.project, reference)
        return self._found[reference]

    @cached_property
    def faults(self) -> list[Finding]:
        """What the kind's own check finds. It waits until all that is named is there."""
        return [] if self.missing else self.job.kind.check(self.definition, self.job.project, self.sources)

    @cached_property
    def inputs(self) -> list[Use]:
        """Less the tables that publishing it will make."""
        job = self.job
        targets = {split_reference(use.reference, job.project) for use in job.kind.makes(self.definition)}
        taken = taken_codes(job.project) if targets else set()
        unmade = {(home, code) for home, code in targets if home == job.project.code and code not in taken}
        uses = [
            use for use in job.kind.inputs(self.definition) if not use.through or self._knows(use.through)
        ]
        return [use for use in uses if split_reference(use.reference, job.project) not in unmade]

    def _knows(self, reference: str) -> bool:
        try:
            return bool(self.find_source(reference))
        except UserError:
            return False

    @property
    def targets(self) -> set[Dataset]:
        uses = self.job.kind.targets(self.definition)
        return {self.sources[use.reference] for use in uses if use.reference in self.sources}

    @cached_property
    def written(self) -> set[str]:
        return {use.reference for use in self.job.kind.targets(self.definition)}

    def shown_name(self, use: Use) -> str:
        """With no catalog of its own, a name is shown under the production project."""
        return ".".join(split_reference(use.reference, self.job.project.home))

    @property
    def outputs(self) -> list[Use]:
        return self.job.kind.outputs(self.definition)

    @cached_property
    def sources(self) -> Sources:
        return {use.reference: self.find_source(use.reference) for use in self.inputs}

    @cached_property
    def owner(self) -> User:
        if self.definition.owner in (None, self.job.owner.username):
            return self.job.owner
        if owner := possible_owners(self.job.project).filter(username=self.definition.owner).first():
            return owner
        raise UserError(
            gettext("“{owner}” is not a developer or admin of {code}.").format(
                owner=self.definition.owner, code=self.job.project.code
            )
        )

    @cached_property
    def dependencies(self) -> list[Dependency]:
        job, definition = self.job, self.definition
        awaited = {use.reference for use in job.kind.awaited(definition)}
        stated = dependencies.stated_upstreams(self.user, job, definition.depends)
        return dependencies.resolve(
            job, [self.sources[each] for each in awaited & self.sources.keys()], stated
        )

    @property
    def runner(self) -> User:
        return self.job.kind.runs_as(self.job.project, self.owner)

    @property
    def production_runner(self) -> User:
        """Who will run it once it has been published, which in a development twin is not `runner`."""
        return self.job.kind.runs_as(self.job.project.home, self.owner)

    def readers_of(self, source: Dataset) -> set[User]:
        """Who must be able to read it when the job runs."""
        return {self.runner, self.owner} if source.restricted else {self.runner}
