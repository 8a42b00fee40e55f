"""From blocks of text cells to typed tables.

The cells are staged on disk while each column is surveyed, and converted once its type is settled.
Each block's columns are dictionary-encoded, so that work on text is seldom done twice for one value.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Set
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.reading.cells import Block, Cleaner
from workbench.engine.reading.edges import Edges
from workbench.engine.reading.headers import read_headers, renaming_notes
from workbench.engine.reading.marks import settle_mark
from workbench.engine.reading.report import counted
from workbench.engine.reading.source import Reading, Source
from workbench.engine.reading.survey import Conversion, Survey
from workbench.engine.types import TEXT

_STAGED = pa.dictionary(pa.int32(), pa.string())
# About a row group, so that the next is converted while one is written.
_AHEAD = 3
T = TypeVar("T")
R = TypeVar("R")


def read_grid(
    source: Source,
    header: Sequence[str],
    blocks: Iterable[Block],
    separator: str | None,
    strings: Set[int] | None = None,
    texts: Set[int] = frozenset(),
) -> Reading:
    """`strings` is given by a format that has only rows, and says which of its columns hold text.

    The columns among `texts` stay text, whatever they look like, unless another type is wanted.
    """
    options, by_hand = source.options, strings is None
    headers = read_headers([cell.strip() if options.trim else cell for cell in header], source)
    headers = [replace(h, wanted=h.wanted or TEXT) if at in texts else h for at, h in enumerate(headers)]
    surveys = [
        Survey(replace(header, is_string=at in (strings or ())), options, source.timezone)
        for at, header in enumerate(headers)
    ]
    edges, paths = Edges(options), [source.scratch / "cells.arrow"]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        cleaner = Cleaner(options.trim, options.nulls, keep_blank=len(header) == 1 or not by_hand)
        cleaner.trimmed = sum(cell != read.written for cell, read in zip(header, headers, strict=True))
        body = edges.trim(blocks) if by_hand and len(header) > 1 else blocks
        rows = _stage(body, cleaner, surveys, paths[0], pool)
        if last := edges.last_row(lambda: _staged(paths, source.budget), rows):
            paths.append(source.scratch / "last.arrow")
            rows += _stage([last], cleaner, surveys, paths[1], pool)

    mark, mark_notes = settle_mark(surveys, options.decimal, separator)
    kept = {at: survey.settle(mark) for at, survey in enumerate(surveys) if not survey.is_filler}
    notes = [*edges.notes, *cleaner.notes(), *renaming_notes([headers[at] for at in kept]), *mark_notes]
    if dropped := len(surveys) - len(kept):
        notes.append(f"Left out {counted(dropped, 'column')} with no header and no values.")
    if options.date_format and not any(conversion.field.type.is_temporal for conversion in kept.values()):
        notes.append(f"No column fits the date format {options.date_format}.")
    notes += [note for conversion in kept.values() for note in conversion.notes]
    return Reading(
        tuple(conversion.field for conversion in kept.values()),
        rows,
        partial(_tables, paths, kept, source.budget),
        notes,
        any(conversion.converts_times for conversion in kept.values()),
        {"decimal": mark},
        frozenset(survey.header.name for survey in surveys if survey.is_untyped),
    )


def _stage(
    blocks: Iterable[Block], cleaner: Cleaner, surveys: Sequence[Survey], path: Path, pool: Executor
) -> int:
    schema = pa.schema([(str(at), _STAGED) for at in range(len(surveys))])
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_stream(sink, schema) as writer:

        def take(parsed: Block) -> int:
            if len((block := cleaner.clean(parsed)).lines):
                surveying = pool.map(Survey.add, surveys, block.columns, repeat(block.lines))
                writer.write_batch(pa.record_batch(block.columns, schema))
                list(surveying)
            return len(block.lines)

        with closing(_overlapped(take, (block for block in blocks if len(block.lines)))) as counts:
            return sum(counts)


def _overlapped(work: Callable[[T], R], items: Iterable[T]) -> Generator[R]:
    """Works on the items in order, on one other thread, while this one makes the next and uses the last."""
    with ThreadPoolExecutor(1) as thread:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(thread.submit(work, item))
            if len(pending) > _AHEAD:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)


def _staged(paths: Sequence[Path], budget: Budget) -> Iterator[pa.RecordBatch]:
    for path in paths:
        with pa.OSFile(str(path)) as file:
            for batch in pa.ipc.open_stream(file):
                budget.check()
                yield batch


def _tables(paths: Sequence[Path], conversions: dict[int, Conversion], budget: Budget) -> Iterator[pa.Table]:
    def convert(batch: pa.RecordBatch) -> pa.Table:
        return pa.table({c.field.name: c.apply(batch.column(at)) for at, c in conversions.items()})

    return _overlapped(convert, _staged(paths, budget))
