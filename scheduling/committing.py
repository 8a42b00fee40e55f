"""Makes what a run has computed the current versions of its datasets, all in one transaction."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime

from django.db.models import Q
from django.template.defaultfilters import pluralize

from scheduling.context import RunContext
from scheduling.environments.guard import require_same_world
from scheduling.kinds import Output, Result, Rewrite, Update
from scheduling.lineages.recording import record_lineage
from scheduling.models import Job, Run
from scheduling.outputs import published_sources
from workbench.catalog import datasets, merging, writing
from workbench.catalog.checks.verdicts import Occasion
from workbench.catalog.models import Dataset, Version
from workbench.catalog.restriction import check_keeper, inherit_restriction
from workbench.engine.errors import UserError
from workbench.projects.limits import WHOLE


def rule_for(update: Update, context: RunContext) -> merging.Rule:
    """A rerun has the same node, planned time and given parameters."""
    run, root = context.run, context.run.root
    kind, timetable = root.job.kind, root.job.timetable
    writer = json.dumps([update.writer, context.unusual_parameters], sort_keys=True)
    if timetable and timetable.schedule.on_data:
        # New data is a batch of its own, unless the job picks the date's rows out of it again.
        whole_day = context.read_per_date or bool(kind.dated_inputs(run.definition, run.business_date))
    else:
        # A job that runs once a day is rerun for its date, even if its time has been changed since.
        whole_day = not timetable or len(timetable.times(run.business_date)) <= 1
    origin = merging.Origin(writer, run.business_date, run.planned_at, whole_day or not run.planned_at)
    yields = context.follows_date and not run.insist
    return merging.Rule(
        update.mode,
        origin,
        update.clean,
        context.macros,
        yields,
        update.partitions,
        update.takes_back,
        _due_at(run),
    )


def _due_at(run: Run) -> datetime | None:
    """Its planned time, if that had come. What was written before then is older, whatever its date."""
    return run.planned_at if run.planned_at and run.started_at and run.planned_at <= run.started_at else None


def overtaker_of(context: RunContext, outputs: Sequence[Output]) -> Run | None:
    """A finished run whose rows this one must not replace."""
    run, job = context.run, context.run.job
    written = job.own_outputs().filter(code__in=[output.code for output in outputs])
    done = job.runs.filter(written__dataset__in=written, written__undone=False).order_by("-finished_at")
    asked_later = Q(pk__gt=run.pk, created_at__gt=run.started_at) if run.pk else Q(pk=None)
    if not written.filter(per_date=False).exists():
        return done.filter(asked_later, business_date=run.business_date).first()
    if run.insist or not context.follows_date:
        return done.filter(asked_later).first()
    later_time = Q(planned_at__gt=run.planned_at) if run.planned_at else Q(pk=None)
    same_date = Q(business_date=run.business_date) & (asked_later | later_time)
    # The last to finish wrote what is there now.
    newer = same_date | Q(business_date__gt=run.business_date)
    premature = Q(planned_at__gt=due, started_at__lt=due) if (due := _due_at(run)) else Q(pk=None)
    return done.filter(newer, pk__in=done.values("pk")[:1]).exclude(premature).first()


class Commit:
    """Made outside any transaction, since it merges each update with the rows that are stored now."""

    def __init__(self, context: RunContext, results: Sequence[Result], log: Callable[[str], None]) -> None:
        self.context, self.run, self.log = context, context.run, log
        behind = [source for each in context.received for source in each.sources()]
        results = [replace(result, sources=[*result.sources, *behind]) for result in results]
        self.outputs = [self._examine(result) for result in results if isinstance(result, Output)]
        self.rewrites = [
            replace(each, content=self._examined(each.dataset, each.content, each.sources, each.brought))
            for each in results
            if isinstance(each, Rewrite)
        ]
        by_table: dict[Dataset, list[Update]] = {}
        for update in (result for result in results if isinstance(result, Update)):
            by_table.setdefault(update.dataset, []).append(update)
        self.passed_over: list[merging.Prepared] = []
        self.updates = [each for updates in by_table.values() if (each := self._prepare(updates))]

    def _prepare(self, updates: Sequence[Update]) -> tuple[Update, merging.Prepared] | None:
        """A write of partitions gives way alone, since those of the run's own date are still wanted."""
        context, table, prepared = self.context, updates[0].dataset, None
        require_same_world(self.run.job.project, table)
        for each in updates:
            rule = rule_for(each, context)
            if prepared is None:
                prepare = merging.prepare_reshaping if each.reshapes else merging.prepare_for
                after = prepare(context.user, table, context.stage, each.batch, rule)
            else:
                after = merging.prepare_next(prepared, table, context.stage, each.batch, rule)
            if after.overtaken_by and each.partitions and after is not prepared:
                self.passed_over.append(after)
            else:
                prepared = after
        sources = {source for each in updates for source in each.sources}
        if prepared and not prepared.overtaken_by:
            prepared = replace(prepared, content=self._examined(table, prepared.content, sources))
        return (replace(updates[0], sources=list(sources)), prepared) if prepared else None

    def _examine(self, output: Output) -> Output:
        dataset = self.run.job.own_outputs().filter(code=output.code).first()
        return replace(output, content=self._examined(dataset, output.content, output.sources))

    def _examined(
        self,
        dataset: Dataset | None,
        content: writing.Content,
        sources: Iterable[Dataset],
        brought: int | None = None,
    ) -> writing.Content:
        run = self.run
        read = [*run.inputs.values_list("dataset", flat=True), *(source.pk for source in sources)]
        read += run.log_sources.exclude(dataset=None).values_list("dataset", flat=True)
        occasion = Occasion(run.business_date, run.pk, [id for id in read if id], brought)
        content = writing.examined(dataset, content, self.context.stage.budget, occasion)
        if content.verdict and not content.verdict.is_clean:
            # The log will count the dataset's rows, so it is for those who may read them too.
            run.log_sources.get_or_create(dataset=dataset, limits=WHOLE.dump())
        return content

    def store(self) -> date | None:
        """The date of the newer rows, if a write gave way. Raises `merging.Moved` to be made again."""
        overtaker = overtaker_of(self.context, self.outputs) if self.outputs else None
        for output in self.outputs:
            if overtaker:
                newer = f"the newer rows of run {overtaker.pk}, for {overtaker.business_date}"
                self.log(f"Nothing was written to {output.code}, since that would replace {newer}.")
            else:
                self._replace(output)
        for rewrite in self.rewrites:
            self._rewrite(rewrite)
        for line in self.run.job.kind.committed(self.run) if self.outputs and not overtaker else ():
            self.log(line)
        for update, prepared in self.updates:
            for note in prepared.notes:
                self.log(note)
            if not prepared.overtaken_by:
                self._update(update, prepared)
        for each in self.passed_over:
            assert each.overtaken_by
            later = f"they hold a later write, for {each.overtaken_by.business_date}"
            self.log(f"Partitions of {each.target.name} were left as they are: {later}.")
        prepared_writes = [*self.passed_over, *(prepared for _, prepared in self.updates)]
        stayed = [overtaker, *(each.overtaken_by for each in prepared_writes)]
        return max((each.business_date for each in stayed if each), default=None)

    def _replace(self, output: Output) -> None:
        run = self.run
        if (dataset := run.job.own_outputs().filter(code=output.code).first()) is None:
            raise UserError(f"{run.job} no longer writes {output.code}. Run its published revision.")
        content = replace(output.content, revision=run.revision.number)
        day = run.business_date if dataset.per_date else None
        version = writing.commit(self.context.user, dataset, content, f"Run {run.pk}", day)
        if dataset.fields != content.fields and Job.objects.filter(published=run.revision).exists():
            datasets.retype(dataset, content.fields)
            if sources := published_sources(run.job):
                record_lineage(run.job, sources)
        self._record(dataset, version, output.sources, content)

    def _rewrite(self, rewrite: Rewrite) -> None:
        table = Dataset.objects.get(pk=rewrite.dataset.pk)
        if (writing.current_version(table), table.primary_key) != (rewrite.base, rewrite.dataset.primary_key):
            raise UserError(f"Someone else changed {table} during the run. Run it again.")
        version = writing.commit(self.context.user, table, rewrite.content, rewrite.cause)
        self._record(table, version, rewrite.sources, rewrite.content)

    def _update(self, update: Update, prepared: merging.Prepared) -> None:
        root = self.run.root
        table = Dataset.objects.get(pk=update.dataset.pk)
        check_keeper(self.run.job.owner, table, update.sources, self.context.secrets)
        cause = f"Run {root.pk} of {root.job.code} for {root.business_date}"
        version = merging.commit(self.context.user, update.dataset, prepared, cause)
        self._record(update.dataset, version, update.sources, prepared.content)

    def _record(
        self, dataset: Dataset, version: Version, sources: list[Dataset], content: writing.Content
    ) -> None:
        inherit_restriction(dataset, sources, self.context.secrets)
        self.run.written.add(version)
        self.log(f"Wrote {version}: {version.rows:,} row{pluralize(version.rows)}.")
        for warning in version.report[len(content.report) :]:
            self.log(warning)
