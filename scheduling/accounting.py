"""Gives an attempt its engine and its memory, and records on the run what each step costs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module

from django.db.models import QuerySet

from scheduling.compute.reaching import on_source, require_source
from scheduling.engine_choice import Reason, choose
from scheduling.models import Run
from scheduling.usage import Phase, Step, Usage
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.failures import OutOfMemory
from workbench.engine.machine import size_text
from workbench.engine.metering import Meter, Outgrown
from workbench.ui.budgets import run_allowance

DUCKDB_SHARE = 0.6
"""Of the allowance. The rest is for held rows, the files being written, and what DuckDB does not count."""
WORTH_GIVING_BACK = 2**26


class Account:
    def __init__(self, run: Run, live: QuerySet[Run], log: Callable[[str], None]) -> None:
        self._run, self._live, self._log = run, live, log
        self.usage = Usage(run_allowance())
        choice, kind = choose(run, self.usage.allowance), run.job.kind
        self.meter = Meter(
            self.usage.allowance,
            choice.engine,
            may_move=choice.reason is Reason.FITS,
            enforced=kind.has_engine,
            on_move=self._moved,
        )
        run.engine, run.engine_reason = choice.engine, choice.reason

    @contextmanager
    def metering(self, budget: Budget) -> Iterator[Budget]:
        # A command has yet to import the data stack, which is no part of what the run takes.
        import_module("workbench.engine.execution")
        self.save()
        with self.meter.measuring():
            try:
                budget = replace(budget, memory=round(self.usage.allowance * DUCKDB_SHARE), meter=self.meter)
                with self._placed(budget) as placed:
                    yield placed
            except Exception:
                self.note(Phase.STOPPED)
                self.save()
                raise

    def _placed(self, budget: Budget) -> AbstractContextManager[Budget]:
        if self.meter.engine is not Engine.SPARK:
            return nullcontext(budget)
        return on_source(require_source(self._run.job.project), budget)

    def note(self, name: str, rows: int | None = None, seconds: float | None = None) -> None:
        """Ends a step, which began where the last ended. One that took no time shares the next one's pass."""
        lap, peak = (0.0, self.meter.lap_peak) if seconds == 0 else self.meter.lap()
        seconds = round(lap if seconds is None else seconds, 3)
        self.usage.steps.append(Step(str(name), isinstance(name, Phase), rows, seconds, peak))

    def save(self) -> None:
        self._live.update(**self.recorded)

    @property
    def recorded(self) -> dict[str, object]:
        run, self.usage.estimate = self._run, self.meter.estimate
        return {
            "engine": self.meter.engine,
            "engine_reason": run.engine_reason,
            "usage": self.usage.dump(),
            "steps": run.steps,
        }

    def close(self) -> None:
        if self.meter.peak > min(WORTH_GIVING_BACK, self.usage.allowance):
            self.meter.give_back()

    def lack_of_memory(self) -> str:
        """What to tell the user when no other engine is left to try."""
        lack = f"The run needs more memory than its allowance of {size_text(self.usage.allowance)}"
        if self._run.asked_engine == Engine.PANDAS:
            return f"{lack} on pandas. Leave the choice of engine to Tagloom, or choose DuckDB."
        return f"{lack}. Use fewer rows or fields, or have an administrator raise TAGLOOM_RUN_BYTES."

    def _moved(self) -> None:
        self._run.engine_reason = Reason.TOO_LARGE
        self.save()
        need, allowance = size_text(self.meter.estimate), size_text(self.usage.allowance)
        self._log(f"Going on with DuckDB: pandas would need about {need}, and a run may have {allowance}.")


def ran_out_of_memory(error: BaseException | None) -> bool:
    """Kinds retell an error with the node or the statement that met it."""
    while error and not isinstance(error, Outgrown | OutOfMemory | MemoryError):
        error = error.__cause__ or error.__context__
    return error is not None
