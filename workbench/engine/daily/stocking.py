"""Brings a shelf up to date with a table: a slice is read only if no kept partial has its fingerprint."""

import time
from dataclasses import dataclass
from datetime import date
from itertools import starmap, takewhile

import numpy as np
from numpy.typing import NDArray

from workbench.engine.arrow import arrow_type
from workbench.engine.daily import partials
from workbench.engine.daily.events import Events
from workbench.engine.daily.roster import Enrolment, Roster
from workbench.engine.daily.shelf import Index, Kept, Shelf
from workbench.engine.daily.slices import Slice
from workbench.engine.frames.workers import Workers


class TooLarge(Exception):
    """The partials of one run would not fit in the cache."""


@dataclass(frozen=True)
class Stock:
    roster: Roster
    partials: list[Kept]
    """One for each slice that is needed, in order."""
    fresh_days: set[date]
    """Those of which some rows were read."""


def stock(
    shelf: Shelf, events: Events, needed: list[Slice], later: list[Slice], room: int, workers: Workers
) -> Stock:
    """If any must be read, the `later` slices are too: taking up a roster costs more than a slice does."""
    with shelf.opened(workers.budget) as index:
        kept, known = index.partials, {each.address: key for key, each in index.partials.items()}

        def keys_of(slices: list[Slice]) -> list[str]:
            return list(workers.map(lambda each: known.get(each.address) or each.fingerprint(), slices))

        keys = keys_of(needed)
        wanted = dict(zip(keys, needed, strict=True))
        roster = (
            shelf.get_roster(index.roster) if index.roster else Roster.empty(arrow_type(events.entity.type))
        )
        if fresh := wanted.keys() - kept.keys():
            wanted |= dict(zip(keys_of(later), later, strict=True))
            room -= sum(kept[key].size for key in wanted.keys() & kept.keys())
            missing = {key: each for key, each in wanted.items() if key not in kept}
            roster = _add(shelf, index, roster, events, missing, room, workers)
        for key, each in wanted.items():
            kept[key].address, kept[key].used = each.address, time.time()
        return Stock(
            roster, [kept[key] for key in keys], {day for key in fresh for day in kept[key].nameless}
        )


def _add(
    shelf: Shelf,
    index: Index,
    roster: Roster,
    events: Events,
    missing: dict[str, Slice],
    room: int,
    workers: Workers,
) -> Roster:
    """This thread gives out the codes, while others read the slices ahead of it and store those behind it."""
    enrolment = Enrolment(roster, events.entity.type)

    def read(each: Slice) -> partials.Rows:
        return partials.read(events, each, enrolment.speller, workers.calculator)

    def coded(rows: partials.Rows) -> tuple[partials.Rows, NDArray[np.int32]]:
        return rows, np.concatenate([np.empty(0, np.int32), *starmap(enrolment.codes, rows.ids)])

    def store(job: tuple[partials.Rows, NDArray[np.int32]]) -> Kept:
        rows, codes = job
        file, size = shelf.put(partials.partial_of(rows, codes))
        return Kept(file=file, size=size, nameless=rows.nameless)

    # Those under way when the room ends are awaited, or they would be stored after the shelf is cleared.
    fitting = takewhile(lambda _: room >= 0, missing.values())
    stored = workers.map(store, map(coded, workers.map(read, fitting)))
    for key, kept in zip(missing, stored, strict=False):
        index.partials[key] = kept
        room -= kept.size
    if room < 0:
        raise TooLarge
    if (grown := enrolment.roster()) is not roster:
        index.roster = shelf.put_roster(grown)
    return grown
