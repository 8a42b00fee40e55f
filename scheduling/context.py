"""What a kind gets while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
    sources: list[Dataset] = field(default_factory=list)

    @property
    def engine(self) -> Engine:
        return Engine(self.run.engine)

    @property
    def macros(self) -> Macros:
        run = self.run
        planned_at = run.planned_at and run.planned_at.astimezone(run.job.project.zone).replace(tzinfo=None)
        return Macros(run.business_date, planned_at, run.parameters)

    def read(self, reference: str) -> reading.Snapshot:
        day = self.run.business_date
        dataset = reading.find_dataset(self.user, self.run.job.project, reference)
        snapshot = reading.read_as_of(self.user, dataset, day)
        self.sources.append(dataset)
        self.run.inputs.get_or_create(dataset=dataset, version=snapshot.version)
        self.log(f"Reading {snapshot.version}: {snapshot.version.rows:,} rows.")
        if (found := snapshot.version.business_date) and found < day:
            if writer := self._planned_writer(dataset.stored):
                raise UserError(f"{writer} has no result for {day} yet, though one is planned. Run it first.")
            self.log(f"{dataset} has no result for {day}. The one used is for {found}.")
        return snapshot

    @staticmethod
    def _planned_writer(dataset: Dataset) -> Job | None:
        return (
            Job.objects.filter(links__dataset=dataset, links__writes=True)
            .exclude(scheduled_until=None)
            .first()
        )
