"""The typed relational plan. Every job kind lowers to these primitives, and only they are executed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING
from typing import Literal as OneOf

from workbench.engine.errors import UserError
from workbench.engine.expressions import Column, Expression
from workbench.engine.types import FLOAT, INTEGER, MAX_PRECISION, Kind, Type, decimal

if TYPE_CHECKING:
    from sqlglot import exp


@dataclass(frozen=True)
class Bounds:
    """What a file holds in one column. `low` and `high` are spelled by `value_text`; None is unknown."""

    low: str | None
    high: str | None
    nulls: int


@dataclass(frozen=True)
class DataFile:
    """A Parquet file whose columns have the names that `stored_name` gives."""

    path: str
    rows: int
    size: int
    bounds: Mapping[str, Bounds] = field(default_factory=dict, hash=False)


def stored_name(position: int) -> str:
    return f"c{position}"


@dataclass(frozen=True)
class Scan:
    """The files' rows in order. `reads` pairs each column with its name in the files."""

    files: tuple[DataFile, ...]
    reads: tuple[tuple[Column, str], ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(column for column, _ in self.reads)


@dataclass(frozen=True)
class Filter:
    """Keeps the rows for which `predicate` is true, in order."""

    input: "Plan"
    predicate: Expression

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.input.columns


@dataclass(frozen=True)
class Project:
    """Exactly these columns, each computed from the input's row."""

    input: "Plan"
    outputs: tuple[tuple[Column, Expression], ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(column for column, _ in self.outputs)


@dataclass(frozen=True)
class Join:
    """An equi-join in which NULL matches nothing. Row order is undefined."""

    left: "Plan"
    right: "Plan"
    how: OneOf["inner", "left", "right", "full", "semi", "anti"]
    keys: tuple[tuple[Column, Column], ...]

    def __post_init__(self) -> None:
        for left, right in self.keys:
            if left.type.kind is not right.type.kind and not (left.type.is_number and right.type.is_number):
                raise UserError(f"A {left.type} key cannot be joined to a {right.type} key.")

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.left.columns + (() if self.how in ("semi", "anti") else self.right.columns)


def key_type(left: Type, right: Type) -> Type:
    """The type in which two join keys are compared. A value that it cannot hold matches nothing."""
    if left == right:
        return left
    if FLOAT in (left, right):
        return FLOAT
    whole_digits = min(19 if type == INTEGER else type.precision - type.scale for type in (left, right))
    scale = max(left.scale, right.scale)
    return decimal(whole_digits + scale, scale)


class Function(StrEnum):
    COUNT = "count"
    COUNT_DISTINCT = "count_distinct"
    SUM = "sum"
    AVG = "avg"
    MIN = "min"
    MAX = "max"

    def accepts(self, type: Type) -> bool:
        return type.is_number or self not in (Function.SUM, Function.AVG)

    def result(self, type: Type) -> Type:
        match self:
            case Function.COUNT | Function.COUNT_DISTINCT:
                return INTEGER
            case Function.AVG:
                return FLOAT
            case Function.SUM if type.kind is Kind.DECIMAL:
                return decimal(MAX_PRECISION, type.scale)
            case _:
                return type


@dataclass(frozen=True)
class Measure:
    """An aggregate over the rows for which `where` is true. A count with no operand counts rows.

    NULL is skipped. Over no values, counts are 0 and the rest NULL. A sum that overflows is an error.
    """

    output: Column
    function: Function
    operand: Column | None
    where: Expression | None = None

    @classmethod
    def of(cls, function: Function, operand: Column | None, where: Expression | None = None) -> "Measure":
        return cls(
            Column.new(function.result(operand.type) if operand else INTEGER), function, operand, where
        )


@dataclass(frozen=True)
class Aggregate:
    """One row for each group, NULL being a group, or exactly one if there are no keys. Order is undefined."""

    input: "Plan"
    keys: tuple[Column, ...]
    measures: tuple[Measure, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.keys + tuple(measure.output for measure in self.measures)


@dataclass(frozen=True)
class SortKey:
    column: Column
    descending: bool = False


@dataclass(frozen=True)
class Sort:
    """NULL comes last in either direction. The other columns break ties, ascending, from the left."""

    input: "Plan"
    keys: tuple[SortKey, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.input.columns

    @property
    def total_order(self) -> tuple[SortKey, ...]:
        """The keys, and then the columns that break ties."""
        order: dict[Column, SortKey] = {}
        # Groups never tie on all their keys, so their measures decide nothing.
        deciding = self.input.keys if isinstance(self.input, Aggregate) else self.columns
        for key in (*self.keys, *map(SortKey, deciding)):
            order.setdefault(key.column, key)
        return tuple(order.values())


@dataclass(frozen=True)
class Limit:
    input: "Plan"
    count: int
    offset: int = 0

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.input.columns


@dataclass(frozen=True)
class Union:
    """Each input's rows in turn. The inputs' columns match `columns` by position, and have their types."""

    inputs: tuple["Plan", ...]
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Windowed:
    """`row_number`, `rank` and `dense_rank` take no operand. `running_sum` is typed as a sum, and skips NULL."""

    output: Column
    function: OneOf["row_number", "rank", "dense_rank", "running_sum", "lag", "lead"]
    operand: Column | None = None
    offset: int = 1


@dataclass(frozen=True)
class Window:
    """The input's rows in their order, with more columns, each computed along its row's partition.

    `order` puts NULL last. Ranks tie on it alone. For the other functions all the input's columns break its
    ties, as in `Sort`. With no `order`, the input's row order is the order.
    """

    input: "Plan"
    partition: tuple[Column, ...]
    order: tuple[SortKey, ...]
    outputs: tuple[Windowed, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.input.columns + tuple(windowed.output for windowed in self.outputs)


@dataclass(frozen=True)
class Sql:
    """A user's SELECT. In `tree`, input n is the table `sql_table(n)`, with the columns a0, a1 and so on.

    Its result's columns are `columns`, by position. Row order is undefined unless it ends in ORDER BY.
    """

    inputs: tuple["Plan", ...]
    tree: "exp.Expr"
    columns: tuple[Column, ...]


def sql_table(position: int) -> str:
    return f"tagloom_input_{position}"


Plan = Scan | Filter | Project | Join | Aggregate | Sort | Limit | Union | Window | Sql
