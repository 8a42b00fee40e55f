"""The typed relational plan. Every job kind lowers to these primitives, and only they are executed.

Nodes compare by identity: a plan may be hundreds deep, and may use one node many times.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING
from typing import Literal as OneOf

from workbench.engine.errors import UserError
from workbench.engine.expressions import Column, Expression
from workbench.engine.types import FLOAT, INTEGER, MAX_PRECISION, Kind, Type, decimal
from workbench.engine.words import gettext

if TYPE_CHECKING:
    import pyarrow as pa
    from sqlglot import exp


@dataclass(frozen=True)
class Bounds:
    """What a file holds in one column. `low` and `high` are spelled by `value_text`; None is unknown."""

    low: str | None
    high: str | None
    nulls: int


Marks = tuple[tuple[str | None, int], ...]
"""Runs of rows in order: the id of the write that they came from, or None if loaded, and their number."""


@dataclass(frozen=True)
class DataFile:
    """A Parquet file whose columns have the names that `stored_name` gives."""

    path: str
    rows: int
    size: int
    bounds: Mapping[str, Bounds] = field(default_factory=dict, hash=False)
    marks: Marks = ()
    """Empty if all its rows were loaded."""
    checksum: str | None = field(default="", compare=False)
    """Set while it waits for its commit. None if it is to have none yet, as a cluster's largest."""


def stored_name(position: int) -> str:
    return f"c{position}"


def _settle_columns(node: "Plan", columns: tuple[Column, ...]) -> None:
    """A property would recurse as deep as the plan is."""
    object.__setattr__(node, "columns", columns)


@dataclass(frozen=True, eq=False)
class Scan:
    """The files' rows in order. `reads` pairs each column with its name in the files."""

    files: tuple[DataFile, ...]
    reads: tuple[tuple[Column, str], ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(column for column, _ in self.reads)


@dataclass(frozen=True, eq=False)
class Filter:
    """Keeps the rows for which `predicate` is true, in order."""

    input: "Plan"
    predicate: Expression
    columns: tuple[Column, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _settle_columns(self, self.input.columns)


@dataclass(frozen=True, eq=False)
class Project:
    """Exactly these columns, each computed from the input's row."""

    input: "Plan"
    outputs: tuple[tuple[Column, Expression], ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(column for column, _ in self.outputs)


@dataclass(frozen=True, eq=False)
class Join:
    """An equi-join in which NULL matches nothing. Row order is undefined."""

    left: "Plan"
    right: "Plan"
    how: OneOf["inner", "left", "right", "full", "semi", "anti"]
    keys: tuple[tuple[Column, Column], ...]
    columns: tuple[Column, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        for left, right in self.keys:
            if left.type.kind is not right.type.kind and not (left.type.is_number and right.type.is_number):
                raise UserError(
                    gettext("A {left_type} key cannot be joined to a {right_type} key.").format(
                        left_type=left.type, right_type=right.type
                    )
                )
        joined = () if self.how in ("semi", "anti") else self.right.columns
        _settle_columns(self, self.left.columns + joined)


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
    MEDIAN = "median"
    CONCAT = "concat"
    """The values in code-point order, joined by the measure's separator."""

    def accepts(self, type: Type) -> bool:
        if self is Function.CONCAT:
            return type.kind is Kind.TEXT
        return type.is_number or self not in (Function.SUM, Function.AVG, Function.MEDIAN)

    def result(self, type: Type) -> Type:
        match self:
            case Function.COUNT | Function.COUNT_DISTINCT:
                return INTEGER
            case Function.AVG | Function.MEDIAN:
                return FLOAT
            case Function.SUM if type.kind is Kind.DECIMAL:
                return decimal(MAX_PRECISION, type.scale)
            case _:
                return type


BASIC_FUNCTIONS = (
    Function.COUNT,
    Function.COUNT_DISTINCT,
    Function.SUM,
    Function.AVG,
    Function.MIN,
    Function.MAX,
)


@dataclass(frozen=True)
class Measure:
    """An aggregate over the rows for which `where` is true. A count with no operand counts rows.

    NULL is skipped. Over no values, counts are 0 and the rest NULL. A sum that overflows is an error.
    """

    output: Column
    function: Function
    operand: Column | None
    where: Expression | None = None
    separator: str = ", "

    @classmethod
    def of(
        cls,
        function: Function,
        operand: Column | None,
        where: Expression | None = None,
        separator: str = ", ",
    ) -> "Measure":
        output = Column.new(function.result(operand.type) if operand else INTEGER)
        return cls(output, function, operand, where, separator)


@dataclass(frozen=True, eq=False)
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
    breaks_ties: bool = False
    """No user chose it, so it is no source of a window's values."""


@dataclass(frozen=True, eq=False)
class Sort:
    """NULL comes last in either direction. The other columns break ties, ascending, from the left."""

    input: "Plan"
    keys: tuple[SortKey, ...]
    columns: tuple[Column, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _settle_columns(self, self.input.columns)

    @property
    def total_order(self) -> tuple[SortKey, ...]:
        """The keys, and then the columns that break ties."""
        order: dict[Column, SortKey] = {}
        # Groups never tie on all their keys, so their measures decide nothing.
        deciding = self.input.keys if isinstance(self.input, Aggregate) else self.columns
        for key in (*self.keys, *map(SortKey, deciding)):
            order.setdefault(key.column, key)
        return tuple(order.values())


@dataclass(frozen=True, eq=False)
class Limit:
    input: "Plan"
    count: int
    offset: int = 0
    columns: tuple[Column, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _settle_columns(self, self.input.columns)


@dataclass(frozen=True, eq=False)
class Union:
    """Each input's rows in turn. The inputs' columns match `columns` by position, and have their types."""

    inputs: tuple["Plan", ...]
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Windowed:
    """`row_number`, `rank` and `dense_rank` take no operand.

    `running_sum` is typed as a sum, and skips NULL.
    """

    output: Column
    function: OneOf["row_number", "rank", "dense_rank", "running_sum", "lag", "lead"]
    operand: Column | None = None
    offset: int = 1

    @property
    def is_rank(self) -> bool:
        return self.function in ("rank", "dense_rank")


@dataclass(frozen=True, eq=False)
class Window:
    """The input's rows in their order, with more columns, each computed along its row's partition.

    `order` puts NULL last. Ranks tie on it alone. For the other functions all the input's columns break its
    ties, as in `Sort`. With no `order`, the input's row order is the order.
    """

    input: "Plan"
    partition: tuple[Column, ...]
    order: tuple[SortKey, ...]
    outputs: tuple[Windowed, ...]
    columns: tuple[Column, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _settle_columns(self, self.input.columns + tuple(windowed.output for windowed in self.outputs))


@dataclass(frozen=True, eq=False)
class Sql:
    """A user's SELECT. In `tree`, input n is the table `sql_table(n)`, with the columns a0, a1 and so on.

    Its result's columns are `columns`, by position. Row order is undefined unless it ends in ORDER BY.
    """

    inputs: tuple["Plan", ...]
    tree: "exp.Expr"
    columns: tuple[Column, ...]


def sql_table(position: int) -> str:
    return f"tagloom_input_{position}"


@dataclass(frozen=True, eq=False)
class Held:
    """Rows that are already computed. `table` has a column for each id, and perhaps others."""

    table: "pa.Table" = field(repr=False)
    columns: tuple[Column, ...]
    resident: int
    """The bytes of it that are in memory. The rest is mapped from disk."""


@dataclass(frozen=True, eq=False)
class Feed:
    """Rows that another executor computes, afresh at each call of `open`."""

    open: "Callable[[], Generator[pa.Table, None, None]]"
    columns: tuple[Column, ...]
    stored_rows: int
    """The number that they are computed from."""


Plan = Scan | Filter | Project | Join | Aggregate | Sort | Limit | Union | Window | Sql | Held | Feed
