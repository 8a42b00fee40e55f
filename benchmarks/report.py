"""Prints a benchmark's outcomes as a table."""

from collections.abc import Mapping

from rich.console import Console
from rich.table import Column, Table

from benchmarks.harness import Benchmark, Outcome


def show(benchmark: Benchmark, scale: float, outcomes: Mapping[str, Outcome]) -> None:
    table = Table(
        "",
        *(Column(header, justify="right") for header in ("Time", "Ratio", "CPU time", "Peak memory")),
        "Result",
        title=benchmark.title + ("" if scale == 1 else f" (at scale {scale:g})"),
        caption=f"Target: {benchmark.target}",
    )
    baseline = outcomes[benchmark.baseline].cost.seconds
    for name, outcome in outcomes.items():
        cost = outcome.cost
        table.add_row(
            name,
            f"{cost.seconds:.2f} s",
            f"{cost.seconds / baseline:.2f}×",
            f"{cost.cpu_seconds:.2f} s",
            f"{cost.peak_bytes / 2**30:.2f} GiB",
            "same" if outcome.agrees else "DIFFERS",
        )
    Console().print(table)
