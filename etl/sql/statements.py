"""What a script says, before any name in it is looked up."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from workbench.engine.errors import Invalid, Stopped, UserError
from workbench.engine.language.tokens import Span
from workbench.engine.types import Field


class Fault(UserError):
    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.span = span


@contextmanager
def blaming(span: Span, offset: int = 0) -> Iterator[None]:
    """Gives a refusal its place: its own, counted from `offset`, or else `span`."""
    try:
        yield
    except (Fault, Stopped):
        raise
    except Invalid as invalid:
        first = invalid.findings[0]
        own = first.span and (first.span[0] + offset, first.span[1] + offset)
        raise Fault(first.message, own or span) from None
    except UserError as error:
        raise Fault(str(error), span) from None


@dataclass(frozen=True)
class Name:
    """That of a table is a reference: `code` or `project.code`."""

    text: str
    span: Span


@dataclass(frozen=True)
class Query:
    text: str
    start: int
    tables: Mapping[str, Name]
    """By their spelling in the text."""


@dataclass(frozen=True, kw_only=True)
class Statement:
    """As it is, a SELECT."""

    verb: str
    span: Span
    """That of its first words."""
    query: Query | None = None

    @property
    def reads(self) -> list[Name]:
        return list(self.query.tables.values()) if self.query else []


@dataclass(frozen=True, kw_only=True)
class Set(Statement):
    """Gives a cross-node parameter the one value of its query."""

    parameter: Name


@dataclass(frozen=True, kw_only=True)
class Create(Statement):
    table: Name
    if_exists: Literal["refuse", "keep", "replace"]
    fields: tuple[Field, ...]
    partition_by: tuple[Name, ...]

    @property
    def renews(self) -> bool:
        """Whether each run makes the table anew, so that it is the node's own output."""
        return self.if_exists == "replace" or (self.if_exists == "refuse" and self.query is not None)


@dataclass(frozen=True, kw_only=True)
class Insert(Statement):
    table: Name
    overwrites: bool
    columns: tuple[Name, ...] = ()
    static: Mapping[Name, str | None] = field(default_factory=dict)
    """The partition fields that are given a value, which may hold macros."""
    dynamic: tuple[Name, ...] = ()
