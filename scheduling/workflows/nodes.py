"""What a kind of node supplies. Each app registers its own when it is ready."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Literal, TypeVar

from django.utils.translation import gettext
from pydantic import BeforeValidator, Field

from scheduling.context import RunContext
from scheduling.kinds import DatedInput, Receipt, Result, Sources, Use
from scheduling.models import Job, Revision
from scheduling.parameters import Parameters
from workbench.catalog import datasets, merging, writing
from workbench.catalog.datasets import Note
from workbench.catalog.models import Dataset
from workbench.engine.definitions import Definition
from workbench.engine.errors import Finding, Place, UserError
from workbench.engine.lineage import Flow
from workbench.engine.macros import Macros
from workbench.projects.models import Project
from workbench.ui.words import Words


def _seconds(value: object) -> object:
    if value is not None and not (type(value) is int and value >= 1):
        raise UserError(
            gettext("A timeout is a whole number of seconds, 1 or more, not “{value}”.").format(
                value=str(value)[:80]
            )
        )
    return value


class NodeSettings(Definition):
    flag: Literal["normal", "prohibit"] = "normal"
    timeout: Annotated[int | None, BeforeValidator(_seconds)] = None
    """In seconds. Left out, the site's, or that of a job which does not follow the workflow."""
    parameters: Parameters = Field(default={})


S = TypeVar("S", bound=NodeSettings)


@dataclass(frozen=True)
class Step(Generic[S]):
    """A node whose settings are valid, and the revision of the job that it runs."""

    id: str
    place: Place
    kind: "NodeKind[S]"
    settings: S
    pinned: Revision | None
    """None while that job is not published."""

    @property
    def code(self) -> str:
        return getattr(self.settings, self.kind.key)

    @property
    def revision(self) -> Revision:
        assert self.pinned
        return self.pinned

    @property
    def job(self) -> Job:
        return self.revision.job

    @property
    def project(self) -> Project:
        return self.job.project


@dataclass(frozen=True)
class Registration:
    """A table that publishing the workflow makes, or gives another primary key. `dataset` is not saved so."""

    dataset: Dataset
    notes: dict[str, Note]

    def carry_out(self, workflow: Job) -> str:
        """Returns what to tell the user."""
        table = self.dataset
        if table.pk:
            merging.check_stored_key(table, writing.current_version(table))
            table.save(update_fields=["primary_key"])
            key = ", ".join(table.primary_key)
            return (
                gettext("The primary key of {table} becomes {key}.").format(table=table, key=key)
                if key
                else gettext("{table} loses its primary key.").format(table=table)
            )
        datasets.register(
            table.project,
            workflow.owner,
            table.code,
            table.name,
            table.folder,
            table.fields,
            self.notes,
            table.partition_by,
            table.primary_key,
            f"Registered by {workflow.code}",
        )
        return Receipt(gettext("{table} is registered, with no rows yet.").format(table=table))


@dataclass(frozen=True)
class Tables:
    """The datasets as a node finds them, with those that the nodes before it register."""

    find: Callable[[str], Dataset]
    """Raises `UserError`."""
    is_free: Callable[[str], bool]
    is_written: Callable[[Dataset], bool]
    """By this workflow, already."""
    is_shared: Callable[[Dataset], bool]
    """Another workflow updates it, or an earlier node."""
    foresees: Callable[[Job], bool]
    """Whether the details are to tell what that job's draft adds, so that it can be settled beforehand."""


@dataclass
class Examination:
    """What is known of a node without reading a row. Places are within the node."""

    findings: list[Finding] = field(default_factory=list)
    registrations: list[Registration] = field(default_factory=list)
    summary: str = ""
    """A few words for the node's face."""
    details: dict[str, Any] = field(default_factory=dict)
    """What the editor draws the node's form from."""


class NodeKind(ABC, Generic[S]):
    key: str
    """The setting that names its job, and by which a node is known to be of this kind."""
    noun: Words
    help: Words
    settings: type[S]
    leads = False
    """Whether the job then follows the workflow: it has the same owner, and no schedule or other workflow."""

    @abstractmethod
    def refusal(self, job: Job) -> str:
        """Why such a node cannot run that kind of job, or nothing."""

    @abstractmethod
    def reads(self, step: Step[S]) -> list[Use]: ...

    @abstractmethod
    def writes(self, step: Step[S]) -> list[Use]:
        """The job's own outputs that it writes."""

    def targets(self, step: Step[S]) -> list[Use]:
        """The tables that it updates in their place."""
        return []

    def replaces(self, step: Step[S]) -> list[Use]:
        """Those of both whose rows it replaces, all of them."""
        return self.writes(step)

    def accepts_frozen(self, step: Step[S]) -> bool:
        """Whether jobs may go on reading those of the job's own outputs that it does not write."""
        return False

    @abstractmethod
    def examine(self, step: Step[S], tables: Tables) -> Examination: ...

    @abstractmethod
    def lineage(self, step: Step[S], sources: Sources) -> Iterable[Flow]: ...

    def fields_read(self, step: Step[S], sources: Sources) -> Mapping[str, set[str]]:
        """As `JobKind.fields_read`."""
        return {}

    @abstractmethod
    def run(self, step: Step[S], context: RunContext) -> Sequence[Result]: ...

    @abstractmethod
    def expandable(self, step: Step[S]) -> object: ...

    @abstractmethod
    def dated_inputs(self, step: Step[S], macros: Macros) -> list[DatedInput]: ...


NODE_KINDS: dict[str, NodeKind[Any]] = {}


def register(kind: NodeKind[Any]) -> None:
    NODE_KINDS[kind.key] = kind
