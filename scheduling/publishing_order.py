"""The order in which definitions that refer to each other can be published."""

from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from scheduling import registry
from scheduling.day_conditions import tested_parameters
from scheduling.definitions import JobDefinition
from scheduling.kinds import Use
from scheduling.models import Job
from workbench.engine.errors import UserError
from workbench.projects.codes import split_reference, taken_codes
from workbench.projects.models import Project


def in_order(project: Project, definitions: Sequence[JobDefinition]) -> Iterator[JobDefinition]:
    """A workflow comes twice if a node's job reads a table that it registers: first without that node."""
    parts = [each for each in definitions if registry.kind(each.kind).is_part]
    yield from _ordered(project, parts)
    # With the parts published, it can be told which tables the code names.
    yield from _ordered(project, [_whole(project, each) for each in definitions if each not in parts])


def _whole(project: Project, definition: JobDefinition) -> JobDefinition:
    if definition.pins or not registry.kind(definition.kind).parts(definition):
        return definition
    return Job(project=project, kind_name=definition.kind).pin_revisions(definition)


def _ordered(project: Project, definitions: Sequence[JobDefinition]) -> Iterator[JobDefinition]:
    order = _Order(project, definitions)
    while order.pending:
        ready = [each for each in order.pending.values() if not order.needs(each)]
        if turn := min(map(_turn, ready), default=0):
            yield from order.overdue(turn)
        ready = [each for each in ready if _turn(each) == turn]
        for definition in ready:
            del order.pending[definition.code]
        for definition in ready or [order.groundwork()]:
            order.made |= order.targets(definition)
            yield definition


def _turn(definition: JobDefinition) -> int:
    return registry.kind(definition.kind).turn(definition)


class _Order:
    def __init__(self, project: Project, definitions: Sequence[JobDefinition]) -> None:
        self.project, self.pending = project, {each.code: each for each in definitions}
        self.made, self.begun = taken_codes(project), set[str]()
        self.existing = set(project.jobs.exclude(published=None).values_list("code", flat=True))
        self.leaders = dict(project.jobs.exclude(follows=None).values_list("code", "follows__code"))
        self.writers = {
            code: each.code
            for each in definitions
            for code in self._here(registry.kind(each.kind).outputs(each))
        }
        self.registrars = {code: each.code for each in reversed(definitions) for code in self.targets(each)}

    def _here(self, uses: Iterable[Use]) -> set[str]:
        named = (split_reference(use.reference, self.project) for use in uses)
        return {code for home, code in named if home == self.project.code}

    def targets(self, definition: JobDefinition) -> set[str]:
        return self._here(registry.kind(definition.kind).makes(definition))

    def _uses(self, definition: JobDefinition) -> set[str]:
        kind = registry.kind(definition.kind)
        parts = [Use(part.reference, ()) for part in kind.parts(definition)]
        return self._here([*kind.uses(definition), *parts])

    def _senders(self, definition: JobDefinition, reads: set[str]) -> Iterator[str]:
        """A parameter can be received only once it is passed."""
        kind = registry.kind(definition.kind)
        wanted = {*kind.open_parameters(definition), *tested_parameters(definition.schedule)}
        stated = self._here(Use(depends.job, ()) for depends in definition.depends)
        for other in self.pending.values() if wanted else ():
            theirs = registry.kind(other.kind)
            if wanted & theirs.passes(other).keys() and (
                other.code in stated or reads & self._here(theirs.targets(other))
            ):
                yield other.code

    def needs(self, definition: JobDefinition) -> set[str]:
        """The other pending definitions that must come before it."""
        reads, uses = self._here(registry.kind(definition.kind).inputs(definition)), self._uses(definition)
        above = uses | {self.writers[code] for code in reads if code in self.writers}
        unmade = reads - self.made - self.targets(definition) - self.writers.keys()
        above |= {self.registrars[code] for code in unmade if code in self.registrars}
        above |= self._here(Use(depends.job, ()) for depends in definition.depends) - self.existing
        above.update(self._senders(definition, reads))
        # A job is free for a schedule, or for another workflow, once its own has let it go.
        for code in {definition.code, *uses}:
            if (leader := self.pending.get(self.leaders.get(code, ""))) and code not in self._uses(leader):
                above.add(leader.code)
        return above & self.pending.keys() - {definition.code}

    def overdue(self, turn: int) -> Iterator[JobDefinition]:
        """The groundwork of those that should come before this turn, but that name jobs of a later one."""
        missing = self.pending.keys() - self.existing
        for code, definition in self.pending.items():
            kind = registry.kind(definition.kind)
            if not kind.computes and _turn(definition) < turn and code not in self.begun:
                part = kind.groundwork(definition, missing)
                if part and not self.needs(part):
                    self.begun.add(code)
                    yield part

    def groundwork(self) -> JobDefinition:
        for definition in self.pending.values():
            part = registry.kind(definition.kind).groundwork(definition, self.pending)
            if part and self.targets(part) - self.made and not self.needs(part):
                return part
        try:
            TopologicalSorter(
                {code: sorted(self.needs(each)) for code, each in self.pending.items()}
            ).prepare()
        except CycleError as error:
            raise UserError(
                f"Dependency Check: these jobs make a loop: {' → '.join(error.args[1])}."
            ) from None
        raise AssertionError("What is not ready waits for something.")
