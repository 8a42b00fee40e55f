"""How an outside table is named and described, whatever its database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from workbench.engine.definitions import Code, Definition
from workbench.engine.types import FLOAT, MAX_PRECISION, TEXT, Kind, Type, decimal
from workbench.engine.values import Value

OutsideName = Annotated[str, StringConstraints(min_length=1, max_length=128, pattern=r"^[^\x00]*$")]
UNBOUNDED_SCALE = 10


class TableName(Definition):
    connection: Code
    # Pydantic's models have a `schema` of their own.
    space: OutsideName = Field(alias="schema")
    name: OutsideName

    def __str__(self) -> str:
        return f"{self.connection}:{self.space}.{self.name}"


@dataclass(frozen=True)
class Column:
    name: str
    native: str
    """Its type in the database's own words."""
    type: Type
    comment: str = ""
    trait: Literal["", "instant", "unbounded", "single", "binary", "bits", "other"] = ""
    """An instant has a zone. An unbounded number may not fit `type`. `other` has no type here but text."""
    fraction: int = 6
    """The digits that a time has after its seconds, or an unbounded number after its point."""

    @property
    def alternatives(self) -> list[Type]:
        """The other types as which it can be taken."""
        exact = [decimal(MAX_PRECISION, scale) for scale in (0, 2, 4, 6, 18, 24)]
        offered = [*([*exact, FLOAT] if self.trait == "unbounded" else []), TEXT]
        return [type for type in offered if type != self.type]


def number_column(name: str, native: str, comment: str, precision: int | None, scale: int) -> Column:
    if precision and 0 <= scale <= precision <= MAX_PRECISION:
        return Column(name, native, Type(Kind.DECIMAL, precision, scale), comment)
    fraction = max(scale, 0) if precision else MAX_PRECISION
    type = decimal(MAX_PRECISION, min(fraction, UNBOUNDED_SCALE))
    return Column(name, native, type, comment, "unbounded", fraction)


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    comment: str
    columns: dict[str, Column]
    keys: Sequence[Sequence[str]]
    """Its unique keys, the primary one first."""
    is_transactional: bool
    """False for a view too."""

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


@dataclass(frozen=True)
class Span:
    """The rows whose column is from `low` up to but not including `high`, or has one of `values`."""

    column: Column
    low: Value | None = None
    high: Value | None = None
    values: Sequence[Value] = ()
    or_null: bool = False
