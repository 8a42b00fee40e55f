"""Runs a benchmark's contenders, each in a fresh process, and compares their results."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

Result = TypeVar("Result")
Contender = Callable[[Any, Path], list[str]]
"""Takes what `prepare` returned and an empty folder. Returns the Parquet files that hold its result."""


@dataclass(frozen=True)
class Benchmark:
    title: str
    prepare: Callable[[Path, float], Any]
    """Writes the input into a folder, at a scale."""
    contenders: Mapping[str, Contender]
    """The first is ours, with whose result every other is compared."""
    baseline: str
    """The contender whose time counts as 1."""
    target: str
    warm_up: Callable[[Path], None] | None = None
    """Is given a folder, and called in each contender's process before the clock starts."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    agrees: bool


def run(benchmark: Benchmark, scale: float) -> dict[str, Outcome]:
    outcomes = {}
    ours = None
    with tempfile.TemporaryDirectory(prefix="tagloom-bench-") as root:
        data = _apart(benchmark.prepare, Path(root, "input"), scale)
        for name, contender in benchmark.contenders.items():
            cost, paths = _apart(_measure, benchmark, contender, data, Path(tempfile.mkdtemp(dir=root)))
            ours = ours or paths
            outcomes[name] = Outcome(cost, paths is ours or _apart(same_rows, ours, paths))
    return outcomes


def _apart(function: Callable[..., Result], *arguments: Any) -> Result:
    """A child inherits its parent's peak memory, so the parent does no data work of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def _measure(benchmark: Benchmark, contender: Contender, data: Any, folder: Path) -> tuple[Cost, list[str]]:
    """Unpickling the contender has already imported all that it needs."""
    if benchmark.warm_up:
        benchmark.warm_up(folder / "warm-up")
    began, cpu_began = time.perf_counter(), time.process_time()
    paths = contender(data, folder)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, cpu_seconds, peak), paths


def same_rows(ours: list[str], theirs: list[str]) -> bool:
    """The same values in the same order, whatever the columns are called."""
    expected, found = (pa.concat_tables(map(pq.read_table, paths)) for paths in (ours, theirs))
    if expected.shape != found.shape:
        return False
    return found.rename_columns(expected.column_names).cast(expected.schema).equals(expected)
