"""Runs a benchmark's contenders, each in a fresh process, and compares their results."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

Result = TypeVar("Result")
Contender = Callable[[Any, Path], list[str]]
"""Takes what `prepare` returned and an empty folder. Returns the Parquet files that hold its result."""


OURS = "Tagloom"
"""The start of the name of each of our contenders."""


@dataclass(frozen=True)
class Goal:
    """A line of the table that sums a run up."""

    work: str
    rivals: tuple[str, ...]
    """The fastest of them counts as 1."""
    most: float | None
    contender: str = OURS
    smaller: str | None = None
    """The title of the benchmark in which the rivals ran, if not this one."""


@dataclass(frozen=True)
class Benchmark:
    title: str
    prepare: Callable[[Path, float], Any]
    """Writes the input into a folder, at a scale."""
    contenders: Mapping[str, Contender]
    """The first is ours, with whose result every other is compared."""
    goals: Sequence[Goal]
    warm_up: Callable[[Any, Path], None] | None = None
    """Is called as a contender is, in the process of each of ours, before the clock starts."""
    cap: int | None = None
    """The bytes that a contender's process can allocate."""
    rounds: int = 1
    """The contenders take turns so many times, and each one's middle time counts."""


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
    turns: dict[str, list[Outcome]] = {name: [] for name in benchmark.contenders}
    ours: list[str] | None = None
    with tempfile.TemporaryDirectory(prefix="tagloom-bench-") as root:
        data = _apart(benchmark.prepare, Path(root, "input"), scale)
        for name in [*turns] * benchmark.rounds:
            cost, paths = _apart(_measure, benchmark, name, data, Path(tempfile.mkdtemp(dir=root)))
            ours = paths if ours is None else ours
            turns[name].append(Outcome(cost, paths is ours or _apart(same_rows, ours, paths)))
    return {name: _middle(outcomes) for name, outcomes in turns.items()}


def _middle(outcomes: list[Outcome]) -> Outcome:
    costs = sorted((each.cost for each in outcomes), key=lambda cost: cost.seconds)
    return Outcome(costs[len(costs) // 2], all(each.agrees for each in outcomes))


def _apart(function: Callable[..., Result], *arguments: Any) -> Result:
    """A child inherits its parent's peak memory, so the parent does no data work of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def _measure(benchmark: Benchmark, name: str, data: Any, folder: Path) -> tuple[Cost, list[str]]:
    contender = benchmark.contenders[name]
    if benchmark.cap:
        resource.setrlimit(resource.RLIMIT_DATA, (benchmark.cap, benchmark.cap))
    _start_library(name)
    if benchmark.warm_up and name.startswith(OURS):
        benchmark.warm_up(data, folder / "warm-up")
    began, cpu_began = time.perf_counter(), time.process_time()
    paths = contender(data, folder)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, cpu_seconds, peak), paths


def _start_library(rival: str) -> None:
    """Ours is timed warm, so a rival's first query is off the clock too."""
    if rival == "DuckDB":
        import_module("duckdb").connect().execute("SELECT ?", [1]).close()
    elif rival == "Polars":
        import_module("polars").LazyFrame({"x": [1]}).group_by("x").len().sort("x").collect()


def same_rows(ours: list[str], theirs: list[str]) -> bool:
    """The same values in the same order, whatever the columns are called."""
    others = _tables(theirs)
    rest = next(others, None)
    for expected in _tables(ours):
        while rest is not None and len(rest) < len(expected) and (more := next(others, None)) is not None:
            rest = pa.concat_tables([rest, more])
        if rest is None or rest.num_columns != expected.num_columns:
            return False
        found, rest = rest.slice(0, len(expected)), rest.slice(len(expected))
        if not found.rename_columns(expected.column_names).cast(expected.schema).equals(expected):
            return False
    return not (rest or any(others))


def _tables(paths: list[str]) -> Iterator[pa.Table]:
    return map(pq.read_table, paths)
