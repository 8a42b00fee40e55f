"""Prints a benchmark's outcomes, and the table that sums up a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rich.console import Console
from rich.table import Column, Table

from benchmarks.harness import Benchmark, Cost, Goal, Outcome

Outcomes = Mapping[str, Outcome]


@dataclass(frozen=True)
class Line:
    work: str
    ours: str
    figure: str
    target: str
    is_met: bool | None
    rival: str = ""
    result: str = ""


def show(benchmark: Benchmark, scale: float, outcomes: Outcomes) -> None:
    headers = (Column(header, justify="right") for header in ("Time", "CPU time", "Peak memory"))
    table = Table("", *headers, "Result", title=benchmark.title + _at(scale), min_width=len(benchmark.title))
    for name, outcome in outcomes.items():
        cost = outcome.cost
        table.add_row(
            name, f"{cost.seconds:.2f} s", f"{cost.cpu_seconds:.2f} s", _peak(cost), _result([outcome])
        )
    Console().print(table)


def line_of(goal: Goal, own: Outcomes, by_title: Mapping[str, Outcomes]) -> Line:
    others = by_title[goal.smaller] if goal.smaller else own
    rival = min(goal.rivals, key=lambda name: others[name].cost.seconds)
    ours, theirs = own[goal.contender].cost, others[rival].cost
    ratio = ours.seconds / theirs.seconds
    return Line(
        goal.work,
        _cost(ours),
        f"{ratio:.2f}×",
        f"≤ {goal.most:g}×" if goal.most else "",
        round(ratio, 2) <= goal.most if goal.most else None,
        f"{'A tenth' if goal.smaller else rival}: {_cost(theirs)}",
        _result(own.values()),
    )


def sum_up(lines: Iterable[Line], scale: float) -> None:
    figures = (
        Column(header, justify="right", no_wrap=True) for header in ("Tagloom", "Rival", "Ratio", "Target")
    )
    table = Table("Work", *figures, "", "Result", title="Against the targets" + _at(scale))
    for line in lines:
        verdict = {True: "met", False: "MISSED", None: ""}[line.is_met]
        table.add_row(line.work, line.ours, line.rival, line.figure, line.target, verdict, line.result)
    Console(width=max(Console().width, 150)).print(table)


def _at(scale: float) -> str:
    return "" if scale == 1 else f" (at scale {scale:g})"


def _cost(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {_peak(cost)}"


def _peak(cost: Cost) -> str:
    return f"{cost.peak_bytes / 2**30:.2f} GiB"


def _result(outcomes: Iterable[Outcome]) -> str:
    return "same" if all(each.agrees for each in outcomes) else "DIFFERS"
