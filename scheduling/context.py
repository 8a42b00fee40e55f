"""What a kind gets while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from django.db.models import Q
from django.template.defaultfilters import pluralize

from scheduling import parameters
from scheduling.dependencies import cycle_dates
from scheduling.lineage import name_for, writers_of
from scheduling.models import Backfill, Dependency, Job, Run
from scheduling.passing import values
from scheduling.readiness import result_is_owed
from workbench.catalog import reading
from workbench.catalog.models import Dataset, Version
from workbench.catalog.writing import Staging
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros, parameters_in
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import User

DATED = Q(runs__follows_date=True) & (Q(write=None) | Q(write__mode="full"))
"""The versions of a table that hold one business date's rows."""


@dataclass
class RunContext:
    run: Run
    user: User
    stage: Staging
    log: Callable[[str], None]
    report_step: Callable[[str, dict[str, object]], None]
    on_step: Callable[[str, int | None], None] | None = field(default=None, init=False)
    read_per_date: bool = field(default=False, init=False)
    gave_way_to: date | None = field(default=None, init=False)
    """Set by a kind that has left a later date's rows outside Tagloom as they are."""

    @property
    def engine(self) -> Engine:
        """The one that the attempt began on. Its meter sends to DuckDB what will not fit on pandas."""
        return Engine(self.run.engine)

    def end_step(self, name: str, rows: int | None = None) -> None:
        """Records the time and memory since the last step. `name` is a `Phase`, or the user's own."""
        if self.on_step:
            self.on_step(name, rows)

    @cached_property
    def macros(self) -> Macros:
        return self._macros({each.name: each.value for each in self.received} | self.run.parameters)

    @cached_property
    def received(self) -> list[values.Received]:
        """The cross-node parameters that it uses, and that neither the run nor the definition gives."""
        run, found = self.run, list[values.Received]()
        if not (run.parent or run.definition.receives):
            return found
        wanted = [n for n in run.root.job.kind.open_parameters(run.definition) if n not in run.parameters]
        if run.parent and wanted:
            found += values.from_nodes(run, wanted, self.run_of_node)
        if rest := [name for name in wanted if name not in {each.name for each in found}]:
            found += values.from_upstream(run.root, rest)
        for each in found:
            for source in each.sources():
                self._take_value_from(source)
            origin = f"comes from run {each.run.pk}" if each.run else "has its default: no run has passed it"
            self.log(f"${{{each.name}}} {origin}.")
        if found and run.pk:
            Run.objects.filter(pk=run.pk).update(received=run.received | values.noted(found))
        return found

    def _take_value_from(self, source: Dataset) -> None:
        values.answer_for(self.run, self.user, source)

    def run_of_node(self, id: str) -> Run | None:
        return self.run.root.children.filter(node=id, set_aside=False).first()

    def _macros(self, given: dict[str, str]) -> Macros:
        run = self.run
        planned_at = run.planned_at and run.planned_at.astimezone(run.job.project.zone).replace(tzinfo=None)
        # A result that a restricted value closes stays open to the job's owner.
        readers = [self.user, run.job.owner] if run.pk else [self.user]
        return parameters.macros_for(run.business_date, planned_at, given, self._declared, readers)

    @cached_property
    def secrets(self) -> list[str]:
        """The restricted global parameters whose values it uses."""
        run = self.run
        given = {*run.parameters, *self._declared, *(each.name for each in self.received)}
        used = parameters_in(run.root.job.kind.expandable(run.definition))
        return parameters.secrets_among(set(used) - given)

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
        return (
            parameters.follows_date(expandable, run.parameters, self._declared)
            or self.read_per_date
            or bool(self.received)
        )

    @property
    def _declared(self) -> dict[str, str]:
        return self.run.root.job.kind.declared(self.run.definition)

    def record(self, snapshot: reading.Snapshot) -> None:
        self.run.inputs.get_or_create(dataset=snapshot.dataset, version=snapshot.version)

    def _may_quote(self, dataset: Dataset, limits: Limits = WHOLE) -> None:
        if self.run.pk:  # A trial's run is not saved.
            self.run.log_sources.get_or_create(dataset=dataset, limits=limits.dump())

    def _limits_on(self, dataset: Dataset) -> Limits:
        """What it reads of an input. Nobody has agreed to a result from other rows than at submission."""
        run = self.run
        limits = reading.vouched(run.job.owner, dataset) & reading.limits_for(self.user, dataset)
        if not run.pk:
            return limits
        links = self._submitted.links.filter(dataset=dataset, writes=False)
        agreed = Limits.parse(links.values_list("limits", flat=True).first())
        self._may_quote(dataset, limits & Limits(agreed.columns))
        if limits.rows != agreed.rows:
            raise self._rows_changed(dataset)
        return limits & agreed

    @property
    def _submitted(self) -> Job:
        """The job whose submission covers what it reads."""
        return self.run.root.job if self.run.job.follows_id else self.run.job

    def _rows_changed(self, dataset: Dataset) -> UserError:
        job = self._submitted
        remedy = "Publish it again under Releases" if job.project.is_released_to else "Submit it again"
        return UserError(
            f"The row grants on {dataset} have changed since {job.code} was submitted, so it would read "
            f"other rows. {remedy} to accept that."
        )

    def dataset(self, reference: str) -> Dataset:
        return reading.find_dataset(self.user, self.run.job.project, reference)

    def target(self, reference: str) -> Dataset:
        """A table to update, which takes more than the right to write it."""
        access.require(self.user, Action.OWN, table := self.dataset(reference))
        self._may_quote(table)
        return table

    def find(self, reference: str) -> tuple[Dataset, Dependency | None, date]:
        """An input, the dependency on its writer, and the business date that this gives it."""
        run, day, dataset = self.run, self.run.business_date, self.dataset(reference)
        self._limits_on(dataset)
        dependencies = self._submitted.dependencies.filter(upstream__in=writers_of([dataset]), enabled=True)
        # What its own workflow writes is ordered by the edges.
        dependency = (dependencies.exclude(upstream=run.parent.job) if run.parent else dependencies).first()
        return dataset, dependency, cycle_dates(dependency, day)[-1] if dependency else day

    def open(self, dataset: Dataset, day: date) -> reading.Snapshot:
        snapshot = self._open(dataset, day, limits := self._limits_on(dataset))
        if snapshot.limits.rows != limits.rows:
            raise self._rows_changed(dataset)
        if refusal := snapshot.version.refusal:
            raise UserError(refusal)
        return snapshot.for_plans()

    def _open(self, dataset: Dataset, day: date, limits: Limits) -> reading.Snapshot:
        """Of a table that each date overwrites, the version written for that date or the latest before it."""
        versions = reading.versions(self.user, dataset, in_part=True).filter(undone=False)
        last = None if dataset.per_date else versions.filter(runs__isnull=False).first()
        if last and _is_dated(last) and self._joins_by_date(dataset):
            dated = versions.filter(DATED, runs__business_date__lte=day)
            if version := dated.order_by("-runs__business_date", "-number").first():
                return reading.read_version(self.user, dataset, version.pk, limits, self.stage.budget)
            # What was loaded or restored since belongs to no run's date.
            if last == versions.first():
                writer = name_for(self.run.job.owner, last.runs.get().root.job)
                raise reading.NoRows(
                    f"{dataset} has no rows made for {day} or earlier. Run {writer} for that date first."
                )
        return reading.read_as_of(self.user, dataset, day, limits, self.stage.budget)

    def _joins_by_date(self, table: Dataset) -> bool:
        """A run that starts nothing upstream reads tables as they are now, unless it is a repair."""
        root, writers = self.run.root, writers_of([table])
        if root.backfill:
            is_repair = root.backfill.purpose == Backfill.Purpose.REPAIR
            return is_repair or root.backfill.runs.filter(job__in=writers).exists()
        return root.trigger in Run.AUTOMATIC and writers.exists()

    def read(self, reference: str, *, or_earlier: bool = True) -> reading.Snapshot:
        """With `or_earlier`, an earlier date's result stands in for one that was never planned."""
        dataset, dependency, day = self.find(reference)
        snapshot = self.open(dataset, day)
        self.record(snapshot)
        made = snapshot.version.original or snapshot.version
        is_dated = dataset.per_date or _is_dated(made)
        self.read_per_date |= is_dated
        if (found := snapshot.version.business_date) and found < day:
            if not or_earlier:
                raise UserError(f"{dataset} has no result for {day}. Run it for that date first.")
            if dependency and result_is_owed(dependency.upstream, day):
                raise UserError(
                    f"{dependency.upstream} has no result for {day}, though one is planned. Run it first."
                )
        made_for = found or made.runs.values_list("business_date", flat=True).first()
        if made_for and made_for < day:
            age = f"{(day - made_for).days:,} day{'s' * ((day - made_for).days > 1)}"
            self.log(f"{dataset} has nothing for {day}. The one used is for {made_for}, {age} older.")
        elif made_for and made_for > day and is_dated:
            self.log(f"{dataset} is read as it is now. It was made for {made_for}, a later date than {day}.")
        part = ", all that a grant lets it read" if snapshot.limits.rows else ""
        rows = snapshot.version.rows
        self.log(f"Reading {snapshot.version}: {rows:,} row{pluralize(rows)}{part}.")
        return snapshot


def _is_dated(version: Version) -> bool:
    return Version.objects.filter(DATED, pk=version.pk).exists()
