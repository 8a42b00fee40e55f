"""Executing a run: claim it, compute with a heartbeat, and commit only if the claim still holds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from scheduling import dispatch
from scheduling.accounting import Account, ran_out_of_memory
from scheduling.committing import Commit
from scheduling.context import RunContext
from scheduling.definitions import Running
from scheduling.engine_choice import Reason, may_fall_back
from scheduling.holding_back import unreleased_input
from scheduling.kinds import Result
from scheduling.lineage import name_for, writers_of
from scheduling.models import Job, Run, RunInput
from scheduling.staleness.holds import Lack, missing_data
from scheduling.usage import Phase, engine_of
from scheduling.workflows import flow
from workbench.catalog import merging, writing
from workbench.catalog.heartbeat import cause_of, heartbeat
from workbench.catalog.reading import NoRows
from workbench.engine.errors import Stopped, UserError


class Attempt:
    def __init__(self, run: Run, echo: Callable[[str], None] | None = None) -> None:
        self.run, self.echo = run, echo

    @classmethod
    @transaction.atomic
    def claim(cls, run_id: int, echo: Callable[[str], None] | None = None) -> "Attempt | None":
        """None if the run is not waiting for a worker, as when a message comes twice."""
        now, run = timezone.now(), Run.objects.filter(pk=run_id)
        claimed = run.filter(state=Run.State.QUEUED).update(
            state=Run.State.RUNNING,
            attempt=F("attempt") + 1,
            started_at=now,
            heartbeat_at=now,
            steps={},
            error="",
            delegated=False,
        )
        if not claimed:
            return None
        # A result is judged by what its own attempt read.
        RunInput.objects.filter(run=run_id).delete()
        return cls(run.select_related("job__project", "revision").get(), echo)

    @property
    def live(self) -> QuerySet[Run]:
        """The run, for as long as this attempt holds it."""
        return Run.objects.filter(pk=self.run.pk, attempt=self.run.attempt, state=Run.State.RUNNING)

    def log(self, text: str) -> None:
        if self.live.exists():
            self._write(text)

    def execute(self) -> None:
        run = self.run
        self.account = Account(run, self.live, self.log)
        node = f" of node “{run.node}”" if run.node else ""
        engine = f", on {engine_of(run)}" if engine_of(run) else ""
        self.log(f"Attempt {run.attempt}{node} started: revision {run.revision.number}{engine}.")
        try:
            with (
                heartbeat(self.live, run.timeout) as limits,
                self.account.metering(limits) as budget,
                writing.staging(budget) as stage,
            ):
                self._work(RunContext(run, run.job.runner, stage, self.log, self._report_step))
        except Exception as error:
            if isinstance(error, OperationalError | InterfaceError) and not run.foreground:
                raise  # The database was away, which is no fault of the job's. The sweep tries it again.
            if not ran_out_of_memory(error):
                self.fail(self._cause(error), timed_out=isinstance(error, Stopped))
            elif may_fall_back(run):
                self._fall_back()
            else:
                self.fail(self.account.lack_of_memory())
        self.account.close()

    def _work(self, context: RunContext) -> None:
        run = self.run
        run.passed, context.on_step = {}, self._end_step
        if lack := unreleased_input(context) or missing_data(context):
            return self._hold(lack)
        results = run.root.job.kind.run(run.definition, context)
        # What is left is the same on every engine, so another attempt would gain nothing.
        self.account.meter.enforced = False
        if run.job.kind.has_nodes:
            return self._delegate()
        self._note_the_rest(context)
        while True:
            context.stage.budget.check()
            # If another writer came first, the rows are merged again, with what it wrote.
            with suppress(merging.Moved):
                return self._commit(context, results)

    @transaction.atomic
    def _fall_back(self) -> None:
        """The wrong estimate was ours, so this uses up none of the job's retries."""
        again = {"state": Run.State.QUEUED, "sent_at": None, "engine_reason": Reason.OUTGREW}
        if self.live.update(**again):
            self._write("It ran out of memory on pandas, and changed nothing. It is tried again on DuckDB.")
            self.heed_pause()
            dispatch.advance()

    def _cause(self, error: Exception) -> str:
        """The catalog knows an empty table, but not the job that writes it."""
        cause, job = cause_of(error, self.run), self.run.root.job
        for table in job.inputs() if isinstance(error, NoRows) else ():
            if writer := writers_of([table]).first():
                cause = cause.replace(f"Run {table.stored} first", f"Run {name_for(job.owner, writer)} first")
        return cause

    @transaction.atomic
    def fail(self, cause: str, *, timed_out: bool = False, final: bool = False) -> None:
        run, now = self.run, timezone.now()
        failed = "Failed." if run.job.kind.acts_outside else "Failed, and changed nothing."
        if not final and (wait := self._retry_seconds()) is not None:
            later = now + timedelta(seconds=wait)
            changes = {"state": Run.State.WAITING, "not_before": later, "look_at": later}
            text = f"{failed} It is tried again in {wait:,} seconds. {cause}"
        else:
            changes = {"state": Run.State.FAILED, "finished_at": now, "timed_out": timed_out}
            text = cause if run.delegated else f"{failed} {cause}"
        if self.live.update(error=cause, failures=run.failures + 1, **changes):
            run.log.create(text=text)
            self.heed_pause()
            dispatch.ended(run)

    def _retry_seconds(self) -> int | None:
        """Someone who started a run by hand is watching it, so only the others are retried."""
        run = self.run
        try:
            running = Running.parse(run.root.revision.data.get("running", {}))
        except UserError:
            return None
        unwatched = run.root.trigger != Run.Trigger.MANUAL and not run.foreground
        return (
            running.retry_seconds * 2**run.failures if unwatched and run.failures < running.retries else None
        )

    def heed_pause(self) -> None:
        """Pausing a job lets an attempt end, but no other begin."""
        root = self.run.root
        paused = Job.objects.filter(pk=root.job_id, paused_by__isnull=False)
        if root.trigger in Run.AUTOMATIC and (job := paused.first()):
            dispatch.pause_with(job, Run.objects.filter(pk=self.run.pk))

    @transaction.atomic
    def _hold(self, lack: Lack) -> None:
        """Gives the worker back until an input has a new commit. Whoever asked for a run is told now."""
        if self.run.trigger not in Run.AUTOMATIC:
            raise UserError(lack.text)
        held = {"hold": lack.text, "held_version": lack.seen_version, "look_at": None, "started_at": None}
        if self.live.update(state=Run.State.WAITING, **held):
            self.run.log.create(text=f"Waiting. {lack.text}")
            self.heed_pause()
            dispatch.ended(self.run)

    def _report_step(self, name: str, step: dict[str, Any]) -> None:
        label = step.pop("label", "")
        self.run.steps[name] = step
        if "error" not in step:
            self.account.note(f"{label} ({name})" if label else name, step.get("rows"), step.get("seconds"))
        self.account.save()

    def _end_step(self, name: str, rows: int | None) -> None:
        self.account.note(name, rows)
        self.account.save()

    def _note_the_rest(self, context: RunContext) -> None:
        """What the kind has done since the last step that it named."""
        steps, files = self.account.usage.steps, context.stage.files
        if files and all(step.is_phase for step in steps):
            computed = any(step.name == Phase.METRICS for step in steps)
            phase = Phase.WRITE if computed else Phase.COMPUTE if self.run.job.kind.has_engine else Phase.MOVE
            self.account.note(phase, sum(file.rows for file in files))
        elif not steps:
            self.account.note(Phase.MOVE if self.run.job.kind.acts_outside else Phase.CHECK)

    @transaction.atomic
    def _delegate(self) -> None:
        if self.live.update(delegated=True):
            for dataset in self.run.job.inputs():
                self.run.log_sources.get_or_create(dataset=dataset)
            flow.begin(self.run)
            dispatch.ended(self.run)

    def _commit(self, context: RunContext, results: Sequence[Result]) -> None:
        lines: list[str] = []
        commit = Commit(context, results, lines.append)
        with transaction.atomic():
            context.stage.budget.check()
            if not self.live.update(
                state=Run.State.SUCCEEDED,
                finished_at=timezone.now(),
                follows_date=context.follows_date,
                passed=self.run.passed,
            ):
                return
            if stayed := commit.store() or context.gave_way_to:
                Run.objects.filter(pk=self.run.pk).update(state=Run.State.SUPERSEDED, gave_way_to=stayed)
            written = self.run.written.aggregate(rows=Sum("rows"))["rows"]
            self.account.note(Phase.MERGE if commit.updates else Phase.COMMIT, written)
            Run.objects.filter(pk=self.run.pk).update(**self.account.recorded)
            for line in lines:
                self._write(line)
            dispatch.ended(self.run)

    def _write(self, text: str) -> None:
        self.run.log.create(text=text)
        if self.echo:
            self.echo(text)
