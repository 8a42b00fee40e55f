"""What an attempt has cost, step by step, as its run keeps it and as people read it."""

from dataclasses import asdict, dataclass, field

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from scheduling.engine_choice import WORDING, Reason
from scheduling.models import Run
from workbench.engine.engines import Engine
from workbench.engine.machine import size_text


class Phase(TextChoices):
    """The steps that no user has named."""

    CHECK = "check", _("Check the inputs")
    METRICS = "metrics", _("Compute the metrics")
    COMPUTE = "compute", _("Compute and write the rows")
    WRITE = "write", _("Write the files")
    MOVE = "move", _("Move the rows")
    MERGE = "merge", _("Merge, check and commit")
    COMMIT = "commit", _("Check and commit")
    STOPPED = "stopped", _("Until it stopped")


@dataclass(frozen=True)
class Step:
    name: str
    is_phase: bool
    rows: int | None
    seconds: float
    peak: int

    @property
    def title(self) -> str:
        return str(Phase(self.name).label) if self.is_phase else self.name

    @property
    def time(self) -> str:
        if not (self.seconds or self.is_phase):
            return str(_("with the next"))
        return f"{self.seconds:,.2f} s"

    @property
    def memory(self) -> str:
        return size_text(self.peak)


@dataclass
class Usage:
    """In bytes."""

    allowance: int = 0
    estimate: int = 0
    steps: list[Step] = field(default_factory=list)

    @classmethod
    def of(cls, run: Run) -> "Usage":
        return cls(**run.usage | {"steps": [Step(**step) for step in run.usage.get("steps", ())]})

    def dump(self) -> dict[str, object]:
        return asdict(self)

    @property
    def peak(self) -> int:
        return max((step.peak for step in self.steps), default=0)

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)

    @property
    def sizes(self) -> dict[str, str]:
        return {name: size_text(getattr(self, name)) for name in ("allowance", "estimate", "peak")}


def engine_of(run: Run) -> str:
    """Empty until one is chosen, and where the kind only moves rows or leaves the work to its nodes."""
    kind = run.job.kind
    is_known = run.asked_engine or (run.attempt and not kind.has_nodes)
    return Engine(run.asked_engine or run.engine).label if kind.has_engine and is_known else ""


def why_that_engine(run: Run) -> str:
    """It tells of the inputs' size, so it is for those who may read the log."""
    if not (run.engine_reason and engine_of(run)) or run.job.kind.has_nodes:
        return ""
    return WORDING[Reason(run.engine_reason)] % Usage.of(run).sizes
