"""Results as they would be under some definitions, computed afresh for one user and stored nowhere."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa
from django.utils.translation import gettext

from scheduling.calendars.finding import find_calendar
from scheduling.definitions import JobDefinition
from scheduling.models import Job, Revision
from scheduling.parameters import macros_for
from tags.audiences.definition import AudienceDefinition, groups_code
from tags.audiences.lowering import select
from tags.effects.reach import changed_by
from tags.entities.dates import read_for
from tags.entities.definition import EntityDefinition
from tags.entities.inputs import Inputs
from tags.models import Traits
from tags.offline import computation, lowering
from tags.offline.definitions import FormDefinition
from tags.offline.kind import METHODS
from tags.offline.methods.keyed import KeyedMethod
from tags.offline.surveys import survey
from tags.tagging.declaring import is_count
from tags.tagging.definition import MetricTag, PreferenceTag, TagDefinition
from tags.tagging.lowering import lower
from tags.tagging.references import maker_of
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import Invalid, UserError
from workbench.engine.execution import stream
from workbench.engine.holding import hold, room_in
from workbench.engine.relation import Relation
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.codes import split_reference
from workbench.projects.models import Project, User


@dataclass
class Ground:
    """What two worlds share. Both see one version of each input, so that late data is in neither or both."""

    user: User
    day: date
    budget: Budget
    jobs: list[Job]
    """Those that are computed. All else is read as it is stored."""
    snapshots: dict[Dataset, reading.Snapshot] = field(default_factory=dict)
    resident: int = 0

    def __post_init__(self) -> None:
        self._batch = reading.Batch(self.user, [])

    def read(self, dataset: Dataset) -> reading.Snapshot:
        if dataset not in self.snapshots:
            self.snapshots[dataset] = read_for(self._batch, dataset, self.day).for_plans()
        return self.snapshots[dataset]

    def keep(self, shape: Relation, tables: Iterator[pa.Table]) -> Relation:
        held = hold(tables, shape.plan.columns, room_in(self.budget) - self.resident, self.budget)
        self.resident += held.resident
        return Relation(held, shape.names)

    def compute(self, rows: Relation) -> Relation:
        with closing(stream(rows.plan, Engine.DUCKDB, self.budget)) as tables:
            return self.keep(rows, tables)


def may_read(user: User, job: Job) -> bool:
    readable = (access.can(user, Action.READ, each) for each in job.own_outputs())
    return access.can(user, Action.VIEW, job) and all(readable)


class World:
    """Each result is computed when it is first read, so they need no order."""

    def __init__(self, ground: Ground, project: Project, changes: Iterable[JobDefinition] = ()) -> None:
        self.ground = ground
        self.definitions: dict[Job, Any] = {job: job.shown.definition for job in ground.jobs}
        for change in sorted(changes, key=lambda each: isinstance(each, EntityDefinition)):
            for job in changed_by(project, change):
                self.definitions[job] = self._changed(job, change)
        self._results: dict[Job, dict[str, Relation] | UserError] = {}
        self.under_way: set[Job] = set()

    def _changed(self, job: Job, change: JobDefinition) -> JobDefinition:
        if not isinstance(change, EntityDefinition):
            return job.pin(change)
        rules = Revision(job=Job(project=job.project, code=change.code), data=change.dump())
        return self.definitions[job].pinned_to([rules])

    def rows(self, job: Job, code: str = "") -> Relation:
        if job not in self._results:
            self.under_way.add(job)
            try:
                self._results[job] = self._compute(job)
            except UserError as error:
                self._results[job] = error
            self.under_way.remove(job)
        if isinstance(found := self._results[job], UserError):
            raise found
        if (code or job.code) not in found:
            raise UserError(gettext("{code} would no longer be written.").format(code=code))
        return found[code or job.code]

    @property
    def failures(self) -> list[UserError]:
        return [each for each in self._results.values() if isinstance(each, UserError)]

    def traits(self, job: Job) -> Traits:
        """The published ones would have a sum that becomes a maximum still count as 0 over no rows."""
        definition = self.definitions[job]
        several = isinstance(definition, PreferenceTag) and definition.top > 1
        traits = Traits(method=getattr(definition, "method", ""), several=several)
        if isinstance(definition, MetricTag) and (maker := maker_of(definition, job.project)):
            made_by = self.definitions.get(maker) or maker.shown.definition
            traits.counts = is_count(made_by, definition.metric)
        return traits

    def _compute(self, job: Job) -> dict[str, Relation]:
        ground, definition = self.ground, self.definitions[job]
        if not may_read(ground.user, job):
            raise UserError(gettext("It is made from something that you may not read."))
        if isinstance(definition, FormDefinition):
            definition = job.pin_revisions(definition)
        inputs = _Supposed(self, job)
        for use in job.kind.inputs(definition):
            inputs.rows(use.reference)
        if isinstance(definition, AudienceDefinition):
            selection = select(definition, inputs)
            groups = {groups_code(job.code): selection.groups()} if definition.split else {}
            return {job.code: ground.compute(selection.members())} | groups
        if isinstance(definition, TagDefinition):
            rows = lower(definition, inputs)
            return {job.code: rows if isinstance(definition, MetricTag) else ground.compute(rows)}
        return {job.code: self._offline(definition, inputs)}

    def _offline(self, definition: Any, inputs: Inputs) -> Relation:
        ground, method = self.ground, METHODS[definition.method]
        if isinstance(method, KeyedMethod):
            lowered, _ = method.result(definition, inputs.project, inputs.opened, inputs.macros)
            if (found := survey(lowered, Engine.DUCKDB, ground.budget)).repeats:
                raise UserError(found.repeats)
            return ground.compute(found.kept)
        if findings := lowering.check(definition, source := definition.star.joined(inputs.opened)):
            raise Invalid(findings)
        definition.star.refuse_repeats(inputs.opened, Engine.DUCKDB, ground.budget)
        made = computation.compute(
            definition, source, inputs.macros, Engine.DUCKDB, ground.budget, find_calendar
        )
        shape = Relation.scan(made.fields)
        return ground.keep(shape, iter([made.table.rename_columns(result_schema(shape.plan.columns).names)]))


class _Supposed(Inputs):
    def __init__(self, world: World, job: Job) -> None:
        ground, declared = world.ground, job.kind.declared(world.definitions[job])
        super().__init__(job.project, macros_for(ground.day, declared=declared, readers=[ground.user]))
        self._world = world

    def _maker(self, reference: str) -> Job | None:
        home, code = split_reference(reference, self.project)
        for job, definition in self._world.definitions.items():
            codes = (
                use.reference for each in (definition, job.shown.definition) for use in job.kind.outputs(each)
            )
            if job.project.code == home and job not in self._world.under_way and code in codes:
                return job
        return None

    def traits(self, reference: str) -> Traits | None:
        return self._world.traits(job) if (job := self._maker(reference)) else super().traits(reference)

    def has_groups(self, audience: str) -> bool:
        job = self._maker(audience)
        return bool(self._world.definitions[job].split) if job else super().has_groups(audience)

    def _open(self, reference: str) -> Relation:
        if job := self._maker(reference):
            return self._world.rows(job, split_reference(reference, self.project)[1])
        ground = self._world.ground
        self.snapshots[reference] = ground.read(reading.find_dataset(ground.user, self.project, reference))
        return self.snapshots[reference].relation
