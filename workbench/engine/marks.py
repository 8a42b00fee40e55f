"""Which write each stored row came from. Marks go by position, so they need no column in the files."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from workbench.engine.plan import DataFile, Marks


def marks_of(*files: DataFile) -> Marks:
    """For every row of the files in turn."""
    return tuple(run for file in files for run in file.marks or [(None, file.rows)])


def marked(files: Sequence[DataFile], marks: Iterable[tuple[str | None, int]]) -> list[DataFile]:
    """Shares the marks out among the files that hold their rows."""
    by_write = groupby((run for run in marks if run[1]), itemgetter(0))
    runs = deque((write, sum(rows for _, rows in adjacent)) for write, adjacent in by_write)
    result = []
    for file in files:
        own, room = [], file.rows
        while room:
            write, rows = runs.popleft()
            if rows > room:
                runs.appendleft((write, rows - room))
            own.append((write, min(rows, room)))
            room -= min(rows, room)
        result.append(replace(file, marks=tuple(own)))
    assert not runs
    return result
