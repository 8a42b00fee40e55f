"""What a kind gets while it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from scheduling.dependencies import cycle_dates
from scheduling.lineage import writers_of
from scheduling.models import Dependency, Run
from scheduling.readiness import result_is_owed
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Staging
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.projects.models import User


@dataclass
class RunContext:
    run: Run
    user: User
    stage: Staging
    log: Callable[[str], None]
    report_step: Callable[[str, dict[str, object]], None]

    @property
    def engine(self) -> Engine:
        return Engine(self.run.engine)

    @property
    def macros(self) -> Macros:
        run = self.run
        planned_at = run.planned_at and run.planned_at.astimezone(run.job.project.zone).replace(tzinfo=None)
        return Macros(run.business_date, planned_at, run.parameters)

    def find(self, reference: str) -> tuple[Dataset, Dependency | None, date]:
        """An input, the dependency on its writer, and the business date that this gives it."""
        job, day = self.run.job, self.run.business_date
        dataset = reading.find_dataset(self.user, job.project, reference)
        reading.require_vouched(job.owner, dataset)
        dependency = job.dependencies.filter(upstream__in=writers_of([dataset]), enabled=True).first()
        return dataset, dependency, cycle_dates(dependency, day)[-1] if dependency else day

    def read(self, reference: str, *, or_earlier: bool = True) -> reading.Snapshot:
        """With `or_earlier`, an earlier date's result stands in for one that was never planned."""
        dataset, dependency, day = self.find(reference)
        snapshot = reading.read_as_of(self.user, dataset, day)
        self.run.inputs.get_or_create(dataset=dataset, version=snapshot.version)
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
