"""Typed expressions over a plan's columns. NULL follows SQL's three-valued logic."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar
from typing import Literal as OneOf

from workbench.engine.dateformats import DateFormat
from workbench.engine.types import BOOLEAN, DATE, Type
from workbench.engine.values import Value

if TYPE_CHECKING:
    from sqlglot import exp

Comparison = OneOf["eq", "ne", "gt", "ge", "lt", "le"]
TextTest = OneOf["contains", "starts_with", "ends_with"]

_column_numbers = itertools.count(1)


@dataclass(frozen=True)
class Column:
    """A column under its internal name, so that no user's name reaches an engine."""

    id: str
    type: Type

    @classmethod
    def new(cls, type: Type) -> "Column":
        return cls(f"k{next(_column_numbers)}", type)


@dataclass(frozen=True)
class Literal:
    value: Value | None
    type: Type


class _Predicate:
    type: ClassVar[Type] = BOOLEAN


@dataclass(frozen=True)
class Compare(_Predicate):
    """`value` is of the operand's own type. Text compares by code point."""

    op: Comparison
    operand: "Expression"
    value: Value


@dataclass(frozen=True)
class In(_Predicate):
    """`values` are one or more, and of the operand's own type."""

    operand: "Expression"
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Match(_Predicate):
    """`text` has no wildcards."""

    op: TextTest
    operand: "Expression"
    text: str
    ignore_case: bool = False


@dataclass(frozen=True)
class IsNull(_Predicate):
    operand: "Expression"


@dataclass(frozen=True)
class Not(_Predicate):
    operand: "Expression"


@dataclass(frozen=True)
class And(_Predicate):
    """True when there are no operands."""

    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Or(_Predicate):
    """False when there are no operands."""

    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class ParseDay:
    """The date that a text or integer spells in `format`: NULL if it does not fit, or is no real date."""

    operand: "Expression"
    format: DateFormat
    type: ClassVar[Type] = DATE


@dataclass(frozen=True)
class Day:
    """The date of a timestamp."""

    operand: "Expression"
    type: ClassVar[Type] = DATE


@dataclass(frozen=True)
class Coalesce:
    """The first operand that is not NULL. They are of one type."""

    operands: tuple["Expression", ...]

    @property
    def type(self) -> Type:
        return self.operands[0].type


@dataclass(frozen=True)
class Formula:
    """Row-wise SQL, which DuckDB evaluates for every executor. In `tree`, operand n is the column `a<n>`."""

    tree: "exp.Expr"
    operands: tuple["Expression", ...]
    type: Type
    by_user: bool = False
    """A user wrote it, so it runs only where no file can be reached."""
    is_inlined: bool = False
    """`inline_formulas` built its tree, and showed that it cannot fail. It may be part of any query."""


Expression = (
    Column | Literal | Compare | In | Match | IsNull | Not | And | Or | ParseDay | Day | Coalesce | Formula
)
