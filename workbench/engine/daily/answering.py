"""Answers a question from partials, where they pay and can be kept."""

import logging
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.daily.cache import Cache, discard
from workbench.engine.daily.combining import Combiner, Days, Windows
from workbench.engine.daily.events import Events, Question
from workbench.engine.daily.shelf import Shelf
from workbench.engine.daily.slices import Slice, slices
from workbench.engine.daily.stocking import Stock, TooLarge, stock
from workbench.engine.expressions import Expression, Or
from workbench.engine.failures import OutOfMemory
from workbench.engine.frames.batches import frame_of
from workbench.engine.frames.evaluation import Evaluator
from workbench.engine.frames.workers import Workers
from workbench.engine.trees import substitute

# Fewer rows are as quickly read again.
LEAST_ROWS = 2**19
# A roster with more than this many entities for each one in the result is begun anew.
_MOST_IDLE = 4
_TOO_LARGE = "too-large"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    table: pa.Table
    """The entities in order, and then their measures."""
    days: Days
    """Those within the windows that have a row, wanted or not."""
    nameless: int
    """The wanted rows on those days that have no entity."""
    reused_days: int


def answer(question: Question, cache: Cache, owner: str, budget: Budget) -> Answer | None:
    """None if its plan is the better way. `owner` keeps one job's entities from another's."""
    if not (events := Events.of(question)):
        return None
    within, later = (
        substitute(each, {question.day: events.day}) for each in (question.within, question.later)
    )
    shelf = Shelf(cache.root / f"{owner}-{events.digest}")
    needed, ahead = list[Slice](), list[Slice]()
    for each in slices(events, Or((within, later))):
        (needed if each.may_hold(within) else ahead).append(each)
    if not _pay(needed, within) or (shelf.folder / _TOO_LARGE).exists():
        return None
    try:
        with closing(Workers(budget)) as workers:
            kept = stock(shelf, events, needed, ahead, cache.room, workers)
            result = _combined(question, shelf, kept, workers)
    except MemoryError as error:
        raise OutOfMemory from error
    except TooLarge:
        _give_up(shelf, for_good=not ahead)
        return None
    except (OSError, pa.ArrowInvalid) as error:
        logger.warning("The partials in %s could not be used: %s", shelf.folder, error)
        _give_up(shelf, for_good=False)
        return None
    if not ahead and len(kept.roster) > _MOST_IDLE * len(result.table):
        discard(shelf.folder)
    cache.trim()
    return result


def _pay(needed: list[Slice], within: Expression) -> bool:
    """A partial has all the days of its slice, so a table in no order of time would give mostly idle ones."""
    inside = sum(each.rows for each in needed if each.must_hold(within))
    return inside >= LEAST_ROWS and 2 * inside >= sum(each.rows for each in needed)


def _give_up(shelf: Shelf, for_good: bool) -> None:
    """For good is until the cache is next rid of the idle shelf."""
    discard(shelf.folder)
    if for_good:
        with suppress(OSError):
            (shelf.folder / _TOO_LARGE).mkdir(parents=True)


def _combined(question: Question, shelf: Shelf, kept: Stock, workers: Workers) -> Answer:
    nameless = Counter[date]()
    for each in kept.partials:
        nameless.update(each.nameless)
    seen = pa.array(nameless, pa.date32())
    evaluate = Evaluator(frame_of({question.day.id: seen}, len(seen)), workers.calculator)
    days = Days(seen.filter(evaluate(question.within)).to_pylist())
    windows: Windows = {}
    for measure in question.measures:
        own = days.intersection(seen.filter(evaluate(measure.where)).to_pylist()) if measure.where else days
        windows.setdefault(own, []).append(measure)
    combiner = Combiner(shelf, kept.roster, kept.partials, days, workers)
    arrays = combiner.measure(windows, question.operands)
    table = pa.table(
        {question.entity.id: combiner.ids}
        | {each.output.id: arrays[each.output] for each in question.measures}
    )
    return Answer(table, days, sum(nameless[day] for day in days), len(days - kept.fresh_days))
