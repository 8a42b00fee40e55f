"""The one condition model: a test of a field, or `all` or `any` of conditions."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from workbench.engine.definitions import Definition, natural
from workbench.engine.errors import UserError
from workbench.engine.types import Kind, Type
from workbench.engine.values import value_text
from workbench.engine.words import gettext, gettext_noop


class Op(StrEnum):
    EQ = "eq"
    NE = "ne"
    GT = "gt"
    GE = "ge"
    LT = "lt"
    LE = "le"
    BETWEEN = "between"
    NOT_BETWEEN = "not_between"
    IN = "in"
    NOT_IN = "not_in"
    CONTAINS = "contains"
    NOT_CONTAINS = "not_contains"
    STARTS_WITH = "starts_with"
    ENDS_WITH = "ends_with"
    EMPTY = "empty"
    NOT_EMPTY = "not_empty"

    @property
    def takes(self) -> str:
        """The shape of its value: none, one, range or list."""
        return _SHAPES.get(self, "one")

    def accepts(self, type: Type) -> bool:
        if self in (Op.CONTAINS, Op.NOT_CONTAINS, Op.STARTS_WITH, Op.ENDS_WITH):
            return type.kind is Kind.TEXT
        return (
            type.kind is not Kind.BOOLEAN or self in (Op.EQ, Op.NE, Op.IN, Op.NOT_IN) or self.takes == "none"
        )

    def label(self, type: Type) -> str:
        return gettext((_TEMPORAL_LABELS.get(self) if type.is_temporal else None) or _LABELS[self])


_SHAPES = {
    Op.EMPTY: "none",
    Op.NOT_EMPTY: "none",
    Op.BETWEEN: "range",
    Op.NOT_BETWEEN: "range",
    Op.IN: "list",
    Op.NOT_IN: "list",
}
_LABELS = {
    Op.EQ: gettext_noop("Equal to"),
    Op.NE: gettext_noop("Not equal to"),
    Op.GT: gettext_noop("Greater than"),
    Op.GE: gettext_noop("Greater than or equal to"),
    Op.LT: gettext_noop("Less than"),
    Op.LE: gettext_noop("Less than or equal to"),
    Op.BETWEEN: gettext_noop("In range"),
    Op.NOT_BETWEEN: gettext_noop("Not in range"),
    Op.IN: gettext_noop("One of"),
    Op.NOT_IN: gettext_noop("None of"),
    Op.CONTAINS: gettext_noop("Contains"),
    Op.NOT_CONTAINS: gettext_noop("Does not contain"),
    Op.STARTS_WITH: gettext_noop("Starts with"),
    Op.ENDS_WITH: gettext_noop("Ends with"),
    Op.EMPTY: gettext_noop("Empty"),
    Op.NOT_EMPTY: gettext_noop("Not empty"),
}
_TEMPORAL_LABELS = {
    Op.GT: gettext_noop("Later than"),
    Op.GE: gettext_noop("Later than or equal to"),
    Op.LT: gettext_noop("Earlier than"),
    Op.LE: gettext_noop("Earlier than or equal to"),
}


def _plain(value: object) -> object:
    """Keeps values in forms that JSON holds exactly, and alike whether a form or a file gave them."""
    if isinstance(value, list | tuple):
        if any(item is None or isinstance(item, list | tuple) for item in value):
            raise UserError(gettext("A list holds plain values only. To match NULL, use the op “empty”."))
        return [_plain(item) for item in value]
    if isinstance(value, str | Decimal | date):
        return natural(value_text(value))
    if not (value is None or isinstance(value, bool | int | float)):
        raise UserError(gettext("A value is a number, a text, a date, true or false, or a list of those."))
    return value


class Test(Definition):
    field: str = Field(min_length=1)
    op: Op
    value: Annotated[Any, BeforeValidator(_plain)] = None

    @model_validator(mode="after")
    def _value_fits_op(self) -> Self:
        is_list = isinstance(self.value, list)
        match self.op.takes:
            case "none" if self.value is not None:
                raise UserError(gettext("“{op}” takes no value.").format(op=self.op))
            case "one" if self.value is None:
                raise UserError(gettext("Enter a value, or test for Empty."))
            case "one" if is_list:
                raise UserError(gettext("“{op}” takes one value, not a list.").format(op=self.op))
            case "range" if not is_list or len(self.value) != 2:
                raise UserError(gettext("A range needs both its ends: [low, high]."))
            case "list" if not is_list or not self.value:
                raise UserError(gettext("Give a list of one or more values."))
        return self

    @property
    def texts(self) -> list[str]:
        values = self.value if isinstance(self.value, list) else [] if self.value is None else [self.value]
        return [value_text(value) for value in values]


class AllOf(Definition):
    all: list["Node"] = Field(min_length=1)


class AnyOf(Definition):
    any: list["Node"] = Field(min_length=1)


def _branch(data: object) -> str:
    keys = data if isinstance(data, dict) else getattr(data, "__dict__", {})
    return "<all>" if "all" in keys else "<any>" if "any" in keys else "<test>"


Node = Annotated[
    Annotated[Test, Tag("<test>")] | Annotated[AllOf, Tag("<all>")] | Annotated[AnyOf, Tag("<any>")],
    Discriminator(_branch),
]


def members(group: AllOf | AnyOf) -> tuple[str, list[Node]]:
    return ("all", group.all) if isinstance(group, AllOf) else ("any", group.any)


def fields_tested(condition: Node) -> set[str]:
    if isinstance(condition, Test):
        return {condition.field}
    return {name for member in members(condition)[1] for name in fields_tested(member)}


def _depth(data: object) -> int:
    children = data.get("all") or data.get("any") if isinstance(data, dict) else None
    return 1 + max(map(_depth, children)) if isinstance(children, list) else 0


def check_depth(data: object, limit: int) -> None:
    """Of a condition as JSON holds it."""
    if (depth := _depth(data)) > limit:
        raise UserError(
            gettext("Conditions nest at most {limit} levels deep; this has {depth}.").format(
                limit=limit, depth=depth
            )
        )


Condition = Node


class _Holder(Definition):
    condition: Condition


def parse_condition(data: object) -> Node:
    """Findings are placed under the key `condition`."""
    return _Holder.parse({"condition": data}).condition
