"""An offline dataset of 12 metrics. Tagloom's time is that of whole runs, from the request to the commit."""

import gc
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Literal, get_args

from benchmarks.events import DAYS, LAST_DAY, Events
from benchmarks.harness import OURS, Benchmark, Contender, Goal
from benchmarks.offline_rivals import in_duckdb, in_polars
from benchmarks.sites import set_up
from workbench.engine.types import INTEGER, TEXT

BACKFILL_DATES = 30
SPARSE_AND_DENSE = (Events(), Events(dense=True))
Since = Literal["an append", "a full rewrite"]


@dataclass(frozen=True)
class Work:
    home: Path
    files: list[str]
    dates: list[date]


def _site(home: Path) -> ModuleType:
    set_up(home)
    from benchmarks import offline_site

    return offline_site


def prepare(events: Events, folder: Path, scale: float, dates: int = 1, since: Since | None = None) -> Work:
    """`since` is what has happened to the table since last night's run. Without it there was no such run."""
    site = _site(folder)
    site.create("warm", events)
    site.write("warm", events.days(0))
    site.create("bench", events)
    if since:
        site.write("bench", events.days(scale, range(1, DAYS)))
        site.run("bench", [LAST_DAY - timedelta(1)])
    append = since == "an append"
    files = site.write("bench", events.days(scale, range(1 if append else DAYS)), append)
    return Work(folder, files, [LAST_DAY - timedelta(back) for back in reversed(range(dates))])


def warm_up(work: Work, folder: Path) -> None:
    """As a worker is once it has started."""
    _site(work.home).run("warm")
    gc.freeze()


def forget(work: Work, folder: Path) -> None:
    """So that each round is a first run."""
    warm_up(work, folder)
    shutil.rmtree(work.home / "partials", ignore_errors=True)


def tagloom(work: Work, folder: Path) -> list[str]:
    return _site(work.home).run("bench", work.dates)


def by_hand(rival: Callable[[list[str], date, Path], None], work: Work, folder: Path) -> list[str]:
    for day in work.dates:
        rival(work.files, day, folder / f"{day}.parquet")
    return [str(folder / f"{day}.parquet") for day in work.dates]


RIVALS: dict[str, Contender] = {"DuckDB": partial(by_hand, in_duckdb), "Polars": partial(by_hand, in_polars)}


def _against_rivals(work: str, events: Events, most: float | None, **how: int | Since) -> Benchmark:
    return Benchmark(
        f"Offline dataset, {work}: 30M events, {events}",
        partial(prepare, events, **how),  # type: ignore[arg-type]
        {OURS: tagloom, **RIVALS},
        [Goal(f"{work.capitalize()}: {events}", tuple(RIVALS), most)],
        warm_up,
    )


FIRST_RUNS = [
    replace(_against_rivals("first run", Events(type, dense), 0.8), warm_up=forget, rounds=3)
    for type in (INTEGER, TEXT)
    for dense in (False, True)
]
BENCHMARKS = [
    *FIRST_RUNS,
    *(
        _against_rivals(f"next night after {since}", events, 0.4 if events.dense else None, since=since)
        for since in get_args(Since)
        for events in SPARSE_AND_DENSE
    ),
    *(
        _against_rivals(f"backfill of {BACKFILL_DATES} dates", events, 0.25, dates=BACKFILL_DATES)
        for events in SPARSE_AND_DENSE
    ),
    *(
        Benchmark(
            f"Offline dataset, first run under a cap of 4 GiB: 300M events, {events}",
            partial(prepare, replace(events, times=10)),
            {OURS: tagloom, "DuckDB": partial(by_hand, partial(in_duckdb, memory="2GiB"))},
            [Goal(f"300M events in 4 GiB: {events}", (OURS,), 12, smaller=first.title)],
            warm_up,
            cap=4 * 2**30,
        )
        for events, first in zip(SPARSE_AND_DENSE, FIRST_RUNS, strict=False)
    ),
]
