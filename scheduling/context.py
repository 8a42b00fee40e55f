"""What a kind gets while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from scheduling import parameters
from scheduling.dependencies import cycle_dates
from scheduling.lineage import writers_of
from scheduling.models import Dependency, Run
from scheduling.readiness import result_is_owed
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Staging
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros, parameters_in
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


@dataclass
class RunContext:
    run: Run
    user: User
    stage: Staging
    log: Callable[[str], None]
    report_step: Callable[[str, dict[str, object]], None]
    read_per_date: bool = field(default=False, init=False)

    @property
    def engine(self) -> Engine:
        return Engine(self.run.engine)

    @cached_property
    def macros(self) -> Macros:
        return self._macros(self.run.parameters)

    def _macros(self, given: dict[str, str]) -> Macros:
        run = self.run
        planned_at = run.planned_at and run.planned_at.astimezone(run.job.project.zone).replace(tzinfo=None)
        return parameters.macros_for(run.business_date, planned_at, given, self._declared)

    @property
    def unusual_parameters(self) -> dict[str, str]:
        """Those of the run's that it uses, and that differ from what it would have had without them."""
        run, usual = self.run, self._macros({}).parameters or {}
        used = parameters_in(run.root.job.kind.expandable(run.definition))
        return {
            name: value for name, value in run.parameters.items() if name in used and value != usual.get(name)
        }

    @property
    def follows_date(self) -> bool:
        """Whether another business date would have given other rows. Asked once the inputs are read."""
        run = self.run
        expandable = run.root.job.kind.expandable(run.definition)
        return parameters.follows_date(expandable, run.parameters, self._declared) or self.read_per_date

    @property
    def _declared(self) -> dict[str, str]:
        return self.run.root.job.kind.declared(self.run.definition)

    def record(self, snapshot: reading.Snapshot) -> None:
        self.run.inputs.get_or_create(dataset=snapshot.dataset, version=snapshot.version)

    def dataset(self, reference: str) -> Dataset:
        return reading.find_dataset(self.user, self.run.job.project, reference)

    def target(self, reference: str) -> Dataset:
        """A table to update, which takes more than the right to write it."""
        access.require(self.user, Action.OWN, table := self.dataset(reference))
        return table

    def find(self, reference: str) -> tuple[Dataset, Dependency | None, date]:
        """An input, the dependency on its writer, and the business date that this gives it."""
        run, day, dataset = self.run, self.run.business_date, self.dataset(reference)
        reading.require_vouched(run.job.owner, dataset)
        waits = run.root.job if run.job.follows_id else run.job
        dependencies = waits.dependencies.filter(upstream__in=writers_of([dataset]), enabled=True)
        # What its own workflow writes is ordered by the edges.
        dependency = (dependencies.exclude(upstream=run.parent.job) if run.parent else dependencies).first()
        return dataset, dependency, cycle_dates(dependency, day)[-1] if dependency else day

    def read(self, reference: str, *, or_earlier: bool = True) -> reading.Snapshot:
        """With `or_earlier`, an earlier date's result stands in for one that was never planned."""
        dataset, dependency, day = self.find(reference)
        snapshot = reading.read_as_of(self.user, dataset, day)
        self.record(snapshot)
        self.read_per_date |= dataset.per_date
        if (found := snapshot.version.business_date) and found < day:
            if not or_earlier:
                raise UserError(f"{dataset} has no result for {day}. Run it for that date first.")
            if dependency and result_is_owed(dependency.upstream, day):
                raise UserError(
                    f"{dependency.upstream} has no result for {day}, though one is planned. Run it first."
                )
        made_for = found or snapshot.version.runs.values_list("business_date", flat=True).first()
        if made_for and made_for < day:
            age = f"{(day - made_for).days:,} day{'s' * ((day - made_for).days > 1)}"
            self.log(f"{dataset} has nothing for {day}. The one used is for {made_for}, {age} older.")
        self.log(f"Reading {snapshot.version}: {snapshot.version.rows:,} rows.")
        return snapshot
