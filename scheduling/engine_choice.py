"""Which engine an attempt starts on, and why. Its meter may then move it from pandas to DuckDB."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from scheduling.compute.reaching import source_of
from scheduling.models import Run
from workbench.engine.engines import Engine

REMEMBERED_FOR = timedelta(days=7)


class Reason(StrEnum):
    ASKED = "asked"
    BOUND = "bound"
    FITS = "fits"
    TOO_LARGE = "too_large"
    OUTGREW = "outgrew"
    DIED = "died"
    REMEMBERED = "remembered"


WORDING = {
    Reason.ASKED: _("It was asked for when the run was started."),
    Reason.BOUND: _("The project is bound to a compute source. The memory shown is the worker's."),
    Reason.FITS: _("It is the default, and the work was expected to fit in the allowance of %(allowance)s."),
    Reason.TOO_LARGE: _(
        "On pandas the work would need about %(estimate)s, and a run may have %(allowance)s. "
        "DuckDB spills to disk."
    ),
    Reason.OUTGREW: _(
        "An attempt on pandas needed more than the allowance of %(allowance)s. DuckDB spills to disk."
    ),
    Reason.DIED: _(
        "The worker of an attempt on pandas died, perhaps for lack of memory. DuckDB spills to disk."
    ),
    Reason.REMEMBERED: _("A recent run of this revision ran out of memory on pandas. DuckDB spills to disk."),
}


@dataclass(frozen=True)
class Choice:
    engine: Engine
    reason: Reason


def choose(run: Run, allowance: int) -> Choice:
    if run.asked_engine and (run.asked_engine != Engine.SPARK or run.job.kind.has_engine):
        return Choice(Engine(run.asked_engine), Reason.ASKED)
    if run.job.kind.has_engine and source_of(run.job.project):
        return Choice(Engine.SPARK, Reason.BOUND)
    if run.engine_reason in (Reason.OUTGREW, Reason.DIED):
        return Choice(Engine.DUCKDB, Reason(run.engine_reason))
    if _outgrew_lately(run, allowance):
        return Choice(Engine.DUCKDB, Reason.REMEMBERED)
    return Choice(Engine.PANDAS, Reason.FITS)


def may_fall_back(run: Run) -> bool:
    """Whether DuckDB may take over from its present attempt."""
    return run.engine_reason == Reason.FITS and run.job.kind.has_engine


def _outgrew_lately(run: Run, allowance: int) -> bool:
    """So that an estimate which is wrong for a job does not cost it an attempt every night."""
    return Run.objects.filter(
        revision=run.revision_id,
        node=run.node,
        engine_reason=Reason.OUTGREW,
        started_at__gt=timezone.now() - REMEMBERED_FOR,
        usage__allowance__gte=allowance,
    ).exists()
