"""Executing a run: claim it, compute with a heartbeat, and commit only if the claim still holds."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from scheduling import dispatch
from scheduling.context import RunContext
from scheduling.definitions import Running
from scheduling.kinds import Output
from scheduling.models import Job, Run
from scheduling.staleness.holds import Lack, missing_data
from workbench.catalog import datasets, writing
from workbench.catalog.heartbeat import cause_of, heartbeat
from workbench.catalog.restriction import inherit_restriction
from workbench.engine.errors import Stopped, UserError
from workbench.engine.macros import macros_in
from workbench.projects.models import User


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
        )
        return cls(run.select_related("job__project", "revision").get(), echo) if claimed else None

    @property
    def live(self) -> QuerySet[Run]:
        """The run, for as long as this attempt holds it."""
        return Run.objects.filter(pk=self.run.pk, attempt=self.run.attempt, state=Run.State.RUNNING)

    def log(self, text: str) -> None:
        if self.live.exists():
            self._write(text)

    def execute(self) -> None:
        run, job = self.run, self.run.job
        self.log(f"Attempt {run.attempt} started: revision {run.revision.number}, on {run.engine}.")
        try:
            with heartbeat(self.live, run.timeout) as budget, writing.staging(budget) as stage:
                context = RunContext(run, job.runner, stage, self.log, self._report_step)
                if lack := missing_data(context):
                    self._hold(lack)
                else:
                    self._commit(context, job.kind.run(run.revision.definition, context))
        except Exception as error:
            self.fail(cause_of(error, run), timed_out=isinstance(error, Stopped))

    @transaction.atomic
    def fail(self, cause: str, *, timed_out: bool = False, final: bool = False) -> None:
        """Someone who started a run by hand is watching it, so only the others are retried."""
        run, now = self.run, timezone.now()
        running = Running.parse(run.revision.data.get("running", {}))
        unwatched = run.trigger != Run.Trigger.MANUAL and not run.foreground
        if unwatched and not final and run.failures < running.retries:
            wait = running.retry_seconds * 2**run.failures
            later = now + timedelta(seconds=wait)
            changes = {"state": Run.State.WAITING, "not_before": later, "look_at": later}
            text = f"Failed, and changed nothing. It is tried again in {wait:,} seconds. {cause}"
        else:
            changes = {"state": Run.State.FAILED, "finished_at": now, "timed_out": timed_out}
            text = f"Failed, and changed nothing. {cause}"
        if self.live.update(error=cause, failures=run.failures + 1, **changes):
            run.log.create(text=text)
            dispatch.ended(run)

    @transaction.atomic
    def _hold(self, lack: Lack) -> None:
        """Gives the worker back until an input has a new commit. Whoever asked for a run is told now."""
        if self.run.trigger in (Run.Trigger.MANUAL, Run.Trigger.BACKFILL):
            raise UserError(lack.text)
        held = {"hold": lack.text, "held_version": lack.seen_version, "look_at": None, "started_at": None}
        if self.live.update(state=Run.State.WAITING, **held):
            self.run.log.create(text=f"Waiting. {lack.text}")
            dispatch.ended(self.run)

    def _report_step(self, name: str, step: dict[str, object]) -> None:
        self.run.steps[name] = step
        self.live.update(steps=self.run.steps)

    @transaction.atomic
    def _commit(self, context: RunContext, outputs: list[Output]) -> None:
        overtaken_by = self._overtakers().first() if outputs else None
        state = Run.State.SUPERSEDED if overtaken_by else Run.State.SUCCEEDED
        if not self.live.update(state=state, finished_at=timezone.now()):
            return
        if overtaken_by:
            newer = f"run {overtaken_by.pk}, for {overtaken_by.business_date}"
            self._write(f"Nothing was written, since that would replace the newer rows of {newer}.")
        for output in [] if overtaken_by else outputs:
            self._store(context.user, output)
        dispatch.ended(self.run)

    def _overtakers(self) -> QuerySet[Run]:
        """The finished runs whose rows this one must not replace."""
        run, job = self.run, self.run.job
        done = job.runs.filter(written__isnull=False).order_by("-finished_at")
        asked_later = Q(pk__gt=run.pk, created_at__gt=run.started_at)
        later_time = Q(planned_at__gt=run.planned_at) if run.planned_at and not run.insist else Q(pk=None)
        has_macros = any(macros_in(job.kind.expandable(run.revision.definition)))
        same_date = Q(business_date=run.business_date) & (
            asked_later | later_time if has_macros else asked_later
        )
        if not job.outputs().filter(per_date=False).exists():
            return done.filter(business_date=run.business_date).filter(asked_later)
        if run.insist or not (has_macros or run.inputs.filter(dataset__per_date=True).exists()):
            return done.filter(asked_later)
        # The last to finish wrote what is there now.
        return done.filter(same_date | Q(business_date__gt=run.business_date), pk__in=done.values("pk")[:1])

    def _store(self, user: User, output: Output) -> None:
        run = self.run
        if (dataset := run.job.outputs().filter(code=output.code).first()) is None:
            raise UserError(f"{run.job} no longer writes {output.code}. Run its published revision.")
        content = replace(output.content, revision=run.revision.number)
        version = writing.commit(
            user, dataset, content, f"Run {run.pk}", run.business_date if dataset.per_date else None
        )
        inherit_restriction(dataset, output.sources)
        if dataset.fields != content.fields and Job.objects.filter(published=run.revision).exists():
            datasets.retype(dataset, content.fields)
        run.written.add(version)
        self._write(f"Wrote {version}: {version.rows:,} rows.")

    def _write(self, text: str) -> None:
        self.run.log.create(text=text)
        if self.echo:
            self.echo(text)
