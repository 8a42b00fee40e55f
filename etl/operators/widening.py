"""One type for values that come from several fields."""

from collections.abc import Collection

from workbench.engine.types import INTEGER, MAX_PRECISION, Kind, Type, decimal

_INTEGER_DIGITS = 19


def common_type(types: Collection[Type]) -> Type | None:
    """The narrowest type that holds every value of them all exactly, if there is one."""
    if len(set(types)) == 1:
        return next(iter(types))
    if any(type.kind not in (Kind.INTEGER, Kind.DECIMAL) for type in types):
        return None
    whole = max(_INTEGER_DIGITS if type == INTEGER else type.precision - type.scale for type in types)
    scale = max(type.scale for type in types)
    return decimal(whole + scale, scale) if whole + scale <= MAX_PRECISION else None
