"""The values that a definition gives its layers, bands or list."""

from collections.abc import Sequence
from typing import Any

from workbench.engine.expressions import Literal
from workbench.engine.types import BOOLEAN, FLOAT, INTEGER, TEXT
from workbench.engine.values import value_text


def literals(values: Sequence[Any]) -> list[Literal]:
    """Of one type: text, unless all are booleans or all are numbers. None is NULL."""
    kinds = {type(value) for value in values if value is not None}
    if kinds == {bool} or kinds == {int}:
        return [Literal(value, BOOLEAN if kinds == {bool} else INTEGER) for value in values]
    if kinds <= {int, float}:
        return [Literal(None if value is None else float(value), FLOAT) for value in values]
    return [Literal(None if value is None else value_text(value), TEXT) for value in values]
