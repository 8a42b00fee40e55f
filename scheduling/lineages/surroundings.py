"""Which datasets a lineage page has in view."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, zip_longest

from scheduling.lineages.paths import OPPOSITE, Side
from scheduling.lineages.sight import Sight

LEVELS = 2
MAX_TABLES = 60


def around(
    sight: Sight, starts: list[int], path: list[int], opened: Mapping[Side, Collection[int]]
) -> list[int]:
    """By rank: the path, the nearest levels on both sides, and what has been opened from a table in view."""
    above, below = (_levels(sight, starts, side) for side in OPPOSITE)
    found = dict.fromkeys(filter(None, chain(path, starts, *zip_longest(above, below))))
    pending = [(side, pk) for side, ids in opened.items() for pk in ids]
    while due := [each for each in pending if each[1] in found]:
        pending = [each for each in pending if each not in due]
        for side in OPPOSITE:
            found |= dict.fromkeys(_next(sight, [pk for towards, pk in due if towards == side], side))
    return list(found)


def _levels(sight: Sight, starts: list[int], side: Side) -> list[int]:
    levels = [starts]
    for _ in range(LEVELS):
        levels.append(_next(sight, levels[-1][:MAX_TABLES], side))
    return list(chain(*levels))


def _next(sight: Sight, ids: Iterable[int], side: Side) -> list[int]:
    found = sight.derivations.filter(**{f"{OPPOSITE[side]}__in": ids})
    return list(found.order_by(f"{side}_id").values_list(side, flat=True).distinct())
