"""What an operator supplies: its settings, its form, and its lowering to the plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from etl.operators.controls import Control
from workbench.catalog.datasets import Note
from workbench.engine.definitions import Definition
from workbench.engine.macros import Macros
from workbench.engine.plan import Plan
from workbench.engine.relation import Relation
from workbench.ui.words import Words

S = TypeVar("S", bound=Definition)

Group = Literal["Input and output", "Columns", "Rows", "Summarise", "Combine"]
GROUP_LABELS: dict[Group, Words] = {
    "Input and output": _("Input and output"),
    "Columns": pgettext_lazy("operators", "Columns"),
    "Rows": pgettext_lazy("operators", "Rows"),
    "Summarise": _("Summarise"),
    "Combine": _("Combine"),
}


@dataclass(frozen=True)
class Remark:
    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Audit:
    """A question about a node's whole input, whose answer is a few rows."""

    plan: Plan
    judge: Callable[[list[tuple[Any, ...]]], list[Remark]]
    """Raises `UserError`, naming the value, to fail the node."""
    in_runs: bool = True
    """False if it only informs a preview, and can never fail the node."""


@dataclass(frozen=True)
class Table:
    """What flows along a line."""

    relation: Relation
    notes: Mapping[str, Note] = field(default_factory=dict)
    """Comments and the like, by field name. A field keeps its note for as long as it keeps its meaning."""
    ordered: bool = True
    """Whether its row order is defined."""
    audits: tuple[Audit, ...] = ()
    """Those of the node that made it."""


@dataclass(frozen=True)
class Scope:
    macros: Macros
    open_dataset: Callable[[str], Table]
    """By reference. Raises `UserError`."""
    input_ids: Sequence[str] = ()
    refused: Mapping[str, str] = field(default_factory=dict)
    """The project functions that may not be called, each with the reason."""


class Operator(ABC, Generic[S]):
    name: str
    label: Words
    group: Group
    icon: str
    """The name of a Tabler icon."""
    help: Words
    """One sentence."""
    ports: tuple[Words, ...] = (_("Input"),)
    """A label for each input that it needs."""
    takes_more = False
    """Whether any number of further inputs may be connected."""
    expands = ""
    """The key of the setting in which macros are expanded, if there is one."""
    settings: type[S]
    controls: tuple[Control, ...]

    @abstractmethod
    def lower(self, settings: S, inputs: Sequence[Table], scope: Scope) -> Table:
        """Reads no rows. Raises `Invalid`, with places within the settings as the form holds them."""

    @abstractmethod
    def summary(self, settings: S) -> str:
        """A few words for the node's face."""

    def written(self, settings: dict[str, Any]) -> list[Any]:
        """The formulas and SQL in stored settings, perhaps unfinished."""
        return []

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Stored settings, perhaps unfinished, as `controls` edit them. `settings` parses both forms."""
        return settings
