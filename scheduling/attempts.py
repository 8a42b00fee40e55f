"""Executing a run: claim it, compute with a heartbeat, and commit only if the claim still holds."""

import logging
from collections.abc import Callable
from dataclasses import replace

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from scheduling.context import RunContext
from scheduling.models import Run
from workbench.catalog import writing
from workbench.catalog.heartbeat import heartbeat
from workbench.catalog.restriction import inherit_restriction
from workbench.engine.errors import UserError

logger = logging.getLogger(__name__)


class Attempt:
    def __init__(self, run: Run, echo: Callable[[str], None] | None = None) -> None:
        self.run, self.echo = run, echo

    @classmethod
    @transaction.atomic
    def claim(cls, run_id: int, echo: Callable[[str], None] | None = None) -> "Attempt | None":
        """None if the run is not waiting for a worker, as when a message comes twice."""
        now, run = timezone.now(), Run.objects.filter(pk=run_id)
        claimed = run.filter(state=Run.State.QUEUED).update(
            state=Run.State.RUNNING, attempt=F("attempt") + 1, started_at=now, heartbeat_at=now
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
            with heartbeat(self.live) as budget, writing.staging(budget) as stage:
                context = RunContext(run, job.kind.runs_as(job.project, job.owner), stage, self.log)
                self._commit(context, job.kind.run(run.revision.definition, context))
        except UserError as error:
            self.fail(str(error))
        except Exception as error:
            logger.exception("Run %s failed.", run.pk)
            self.fail(f"Tagloom itself failed ({type(error).__name__}). The server's log has the details.")

    @transaction.atomic
    def fail(self, cause: str) -> None:
        if self.live.update(state=Run.State.FAILED, finished_at=timezone.now(), error=cause):
            self.run.log.create(text=f"Failed, and changed nothing. {cause}")

    @transaction.atomic
    def _commit(self, context: RunContext, contents: dict[str, writing.Content]) -> None:
        run = self.run
        later = run.job.runs.filter(business_date=run.business_date, pk__gt=run.pk, state=Run.State.SUCCEEDED)
        overtaken_by = later.first()
        state = Run.State.SUPERSEDED if overtaken_by else Run.State.SUCCEEDED
        if not self.live.update(state=state, finished_at=timezone.now()):
            return
        if overtaken_by:
            self._write(
                f"Nothing was written: run {overtaken_by.pk}, asked for later, has written this date."
            )
            return
        for code, content in contents.items():
            dataset = run.job.project.datasets.get(code=code)
            day = run.business_date if dataset.per_date else None
            content = replace(content, revision=run.revision.number)
            version = writing.commit(context.user, dataset, content, f"Run {run.pk}", day)
            inherit_restriction(dataset, context.sources)
            run.written.add(version)
            self._write(f"Wrote {version}: {version.rows:,} rows.")

    def _write(self, text: str) -> None:
        self.run.log.create(text=text)
        if self.echo:
            self.echo(text)
