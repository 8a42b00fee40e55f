"""Each member's group: a hash of the seed and the ID, so the same on every engine and every day."""

from decimal import Decimal
from itertools import accumulate

from tags.audiences.definition import HELD_OUT, MEMBER, AudienceDefinition
from workbench.engine.expressions import Column, Compare, Expression
from workbench.engine.rowwise import as_text, first_match, sql, text
from workbench.engine.types import TEXT

_DIGITS = 12


def group_of(definition: AudienceDefinition, id: Column) -> Expression:
    """The hold-out is drawn apart from the groups, so that changing one moves nobody in the other."""
    if (split := definition.split) is None:
        return text(MEMBER)
    seed = split.seed or definition.code
    cases: list[tuple[Expression, Expression]] = [
        (_within(f"{seed}:holdout:", id, Decimal(str(split.holdout))), text(HELD_OUT))
    ]
    ends = accumulate(Decimal(str(group.percent)) for group in split.groups)
    for group, end in zip(split.groups[:-1], ends, strict=False):
        cases.append((_within(f"{seed}:group:", id, end), text(group.name)))
    return first_match(cases, text(split.groups[-1].name if split.groups else MEMBER))


def _within(salt: str, id: Column, percent: Decimal) -> Expression:
    lot = sql("md5(a0 || a1)", TEXT, text(salt), as_text(id))
    return Compare("lt", lot, f"{int(percent * 16**_DIGITS / 100):0{_DIGITS}x}")
