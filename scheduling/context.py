"""What a kind gets while it runs."""

from collections.abc import Callable
from dataclasses import dataclass

from scheduling.lineage import writers_of
from scheduling.models import Job, Run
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

    def read(self, reference: str, *, or_earlier: bool = True) -> reading.Snapshot:
        """With `or_earlier`, an earlier date's result stands in for one that was never planned."""
        day = self.run.business_date
        dataset = reading.find_dataset(self.user, self.run.job.project, reference)
        reading.require_vouched(self.run.job.owner, dataset)
        snapshot = reading.read_as_of(self.user, dataset, day)
        self.run.inputs.get_or_create(dataset=dataset, version=snapshot.version)
        if (found := snapshot.version.business_date) and found < day:
            if not or_earlier:
                raise UserError(f"{dataset} has no result for {day}. Run it for that date first.")
            if writer := self._planned_writer(dataset):
                raise UserError(f"{writer} has no result for {day} yet, though one is planned. Run it first.")
            self.log(f"{dataset} has no result for {day}. The one used is for {found}.")
        self.log(f"Reading {snapshot.version}: {snapshot.version.rows:,} rows.")
        return snapshot

    def _planned_writer(self, dataset: Dataset) -> Job | None:
        day = self.run.business_date
        for writer in writers_of([dataset]):
            is_due = (planned := writer.next_planned) is not None and planned.business_date <= day
            if is_due or writer.runs.filter(business_date=day).exclude(planned_at=None).exists():
                return writer
        return None
