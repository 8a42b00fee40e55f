"""What a job kind supplies. Drafts, revisions, runs and schedules are written once, for all."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from scheduling import parameters
from scheduling.code import Code
from scheduling.context import RunContext
from scheduling.day_conditions import tested_parameters
from scheduling.definitions import JobDefinition
from scheduling.models import Job, Run
from scheduling.passing import senders
from workbench.catalog.datasets import Declaration
from workbench.catalog.merging import Batch, Partition
from workbench.catalog.models import Dataset, Version
from workbench.catalog.writing import Content
from workbench.engine.conditions import Condition
from workbench.engine.errors import Finding, Place
from workbench.engine.lineage import Flow
from workbench.engine.macros import parameters_in
from workbench.projects.models import Project, User
from workbench.ui.words import Words

if TYPE_CHECKING:
    from scheduling.submission.needs import Need
    from scheduling.submission.report import Line
    from scheduling.submission.subject import Submission

D = TypeVar("D", bound=JobDefinition)

Sources = Mapping[str, Dataset]
"""A definition's inputs, by the references that it uses for them."""


@dataclass(frozen=True)
class Use:
    """A dataset that a definition names, and where it does."""

    reference: str
    place: Place
    through: str = field(default="", kw_only=True)
    """The input that leads to it, if the definition does not name it itself."""

    def finding(self, message: str) -> Finding:
        return Finding(self.place, message)


@dataclass(frozen=True)
class Part:
    """A function, resource or template in its code, or a logical table whose associations it uses."""

    kind: str
    reference: str
    version: int | None = None
    """Unless it is whichever is published."""


@dataclass(frozen=True)
class Output:
    """What a run has made for one dataset, and from what."""

    code: str
    content: Content
    sources: list[Dataset]


@dataclass(frozen=True)
class Update:
    """Rows for a table that keeps its structure. A run's updates of one table make one version."""

    dataset: Dataset
    batch: Batch
    mode: Literal["full", "incremental"]
    clean: Condition | None
    writer: str
    """Names the job or node that makes it, and stays the same in a rerun."""
    sources: list[Dataset]
    partitions: Sequence[Partition] = ()
    takes_back: bool = True
    reshapes: bool = False
    """The table takes the batch's fields after all, in the same version."""


@dataclass(frozen=True)
class Rewrite:
    """A table's whole next version, which holds only if `base` is still its current one."""

    dataset: Dataset
    base: Version
    content: Content
    cause: str
    sources: list[Dataset]
    brought: int | None
    """The number of its own rows, if it keeps stored ones."""


Result = Output | Update | Rewrite


class Receipt(str):
    """A note of publishing which says only that what was asked for is done."""


@dataclass(frozen=True)
class DatedInput:
    """An input whose rows are dated, and the days of it that a run covers."""

    reference: str
    field: str
    format: str | None
    spans: tuple[tuple[date | None, date], ...]
    """Both ends are included. All history has no first day."""


class JobKind(ABC, Generic[D]):
    """Four methods are abstract. The defaults of the rest suit a job that makes one dataset of its inputs."""

    name: str
    label: Words
    icon: str
    definition: type[D]
    list_view: str
    page_view: str
    edit_view: str
    compare_view = ""
    """A page that shows a revision's changes better than its text does, if there is one."""
    computes = True
    """False if no job of this kind has runs."""
    idle = Q(pk__in=[])
    """The published jobs of which `has_runs` is false, though the kind computes."""
    follows_inputs = False
    """True if, with no schedule, it runs whenever what it reads is ready."""
    has_nodes = False
    """True if its run only starts other runs, one for each node."""
    acts_outside = False
    """True if a run that fails may already have changed something outside Tagloom."""
    has_engine = True
    """False if it only moves rows, so that there is no engine to choose."""
    is_part = False
    """True if it never runs, and is only a part of other jobs' code."""

    # What every kind must supply

    @abstractmethod
    def inputs(self, definition: D) -> list[Use]: ...

    @abstractmethod
    def check(self, definition: D, project: Project, sources: Sources) -> list[Finding]:
        """Works from the sources' structure, and reads no rows."""

    @abstractmethod
    def declare(self, definition: D, project: Project, sources: Sources) -> list[Declaration]:
        """The outputs of a definition that has passed its check and is being published."""

    @abstractmethod
    def run(self, definition: D, context: RunContext) -> Sequence[Result]: ...

    # Its pages

    @property
    def noun(self) -> str:
        """Its label inside a sentence."""
        return str(self.label) if any(word.isupper() for word in self.label.split()) else self.label.lower()

    @property
    def plural(self) -> str:
        if self.label.endswith("y"):
            return f"{str(self.label)[:-1]}ies"
        # Translators: the plural of a kind of job.
        return gettext("{kind}s").format(kind=self.label)

    def begin(self, header: dict[str, Any], project: Project, asked: Mapping[str, Any]) -> D:
        """The first draft of a job that is made in the browser. `asked` is the query of the dialog's URL."""
        return self.definition.parse(header)

    def suggest_date(self, definition: D, job: Job, user: User) -> date:
        """The business date that someone who starts a run by hand most likely wants."""
        return job.project.yesterday()

    def effect_view(self, definition: D, project: Project) -> str:
        """The view that measures what publishing it would do to results, if it would do anything.

        It takes the project, "proposal" or "revision", and the number of that.
        """
        return ""

    def after_publishing(self, job: Job, user: User) -> None:
        """Once someone has published a change to it from a page, as against a file or a release."""
        return

    # The datasets that it reads and writes

    def outputs(self, definition: D) -> list[Use]:
        """The datasets that are its own."""
        return [Use(definition.code, ("code",))]

    def targets(self, definition: D) -> list[Use]:
        """The other datasets that it writes. Those that do not exist yet, `install` makes."""
        return []

    def makes(self, definition: D) -> list[Use]:
        """The datasets that it names, but that need not exist before it is published."""
        return self.targets(definition)

    def awaited(self, definition: D) -> list[Use]:
        """The inputs on whose writers it depends."""
        return self.inputs(definition)

    def abandoned(self, job: Job) -> list[Dataset]:
        """The outputs that it keeps but no longer writes, so that no job may read them."""
        return []

    def frozen(self, definition: D) -> list[Use]:
        """The datasets that it keeps from being written, unless it says that their readers accept that."""
        return []

    def overwrites(self, job: Job) -> bool:
        """Whether a run for one date can replace what a run for another wrote."""
        return job.outputs().filter(per_date=False).exists()

    def dated_inputs(self, definition: D, day: date) -> list[DatedInput]:
        return []

    def fields_read(self, definition: D, project: Project, sources: Sources) -> Mapping[str, set[str]]:
        """By reference. An input that is left out needs all. `withholding.fields_needed` reads a plan's."""
        return {}

    def lineage(self, definition: D, project: Project, sources: Sources) -> Iterable[Flow]:
        """Of a definition that has passed its check. A kind with a plan gets it from `lineage.trace`."""
        return []

    def outside_flows(self, job: Job, user: User) -> list[Flow]:
        """Its lineage from or to what is outside Tagloom, as far as the user may know it."""
        return []

    # The jobs whose revisions it pins

    def uses(self, definition: D) -> list[Use]:
        """The jobs of its project whose revisions it pins."""
        return []

    def led(self, definition: D) -> list[Use]:
        """Those of its `uses` that follow it."""
        return []

    def parts(self, definition: D) -> list[Part]:
        """It pins those that exist, which may then name more. Its own check tells of the others."""
        return []

    def governors(self, definition: D, project: Project) -> QuerySet[Job]:
        """The jobs whose revisions it pins without naming them."""
        return Job.objects.none()

    def governed(self, job: Job) -> QuerySet[Job]:
        """The published jobs of which this one is among the `governors`."""
        return Job.objects.none()

    def heeded(self, job: Job) -> list[Job]:
        """Those of the jobs that pin it which have a say over it."""
        return list(job.used_by())

    # Submitting and publishing

    def code(self, definition: D) -> list[Code]:
        """The SQL in it."""
        return []

    def configuration(self, subject: "Submission") -> list["Line"]:
        """Its own lines of the Configuration Check."""
        return []

    def check_rights(self, subject: "Submission") -> list[Finding]:
        """Its own rules on who may do what."""
        return []

    def needs(self, subject: "Submission") -> Iterable["Need"]:
        """The lines of the Permission Check for what it uses outside Tagloom."""
        return []

    def turn(self, definition: D) -> int:
        """Of the definitions in a file that are ready, those with the lowest are published first."""
        return 0

    def groundwork(self, definition: D, missing: Container[str]) -> D | None:
        """The part of it that can be published before the jobs with these codes are."""
        return None

    def install(self, subject: "Submission") -> list[str]:
        """Does what else publishing it takes, and returns what to tell the user."""
        return []

    def linked(self, job: Job) -> None:
        """Keeps what it must know of its outputs, once publishing has declared them."""
        return

    # Its runs

    def has_runs(self, data: Mapping[str, Any]) -> bool:
        """Of a definition as it is stored. A view has none: it has its result as soon as its input has."""
        return self.computes

    def runs_as(self, project: Project, owner: User) -> User:
        return owner if project.is_development else project.service_account

    def committed(self, run: Run) -> list[str]:
        """Does what must be done in the transaction that stores its outputs. Returns lines for the log."""
        return []

    # Parameters

    def expandable(self, definition: D) -> object:
        """The parts of a definition in which macros are expanded, as JSON."""
        return None

    def declared(self, definition: D) -> dict[str, str]:
        """The values that the definition itself gives to parameters."""
        return {}

    def passes(self, definition: D) -> dict[str, str]:
        """The cross-node parameters that it gives its direct descendants, each with its default."""
        return {}

    def open_parameters(self, definition: D) -> list[str]:
        """Those to which it gives no value itself, so that an upstream job may."""
        declared = self.declared(definition)
        return [name for name in parameters_in(self.expandable(definition)) if name not in declared]

    def global_parameters(self, definition: D) -> list[str]:
        """Those that it uses, and that neither it nor an upstream job gives a value."""
        return [name for name in self.open_parameters(definition) if name not in definition.receives]

    def parameters(self, definition: D) -> list[str]:
        """Those that only a run by hand can give a value."""
        unset = parameters.unset_in(self.expandable(definition), self.declared(definition))
        return [name for name in unset if name not in definition.receives]

    def bind(self, definition: D, job: Job) -> D:
        """The definition with the jobs that now pass it parameters."""
        wanted = [*self.open_parameters(definition), *tested_parameters(definition.schedule)]
        awaited = [use.reference for use in self.awaited(definition)] if wanted else []
        offered = senders.offered(job, awaited, definition.depends) if wanted else {}
        return definition.receiving(
            {name: list(map(str, offered[name])) for name in wanted if name in offered}
        )
