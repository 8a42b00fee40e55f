"""Benchmarks with no rival: the same work on a large installation and on a small one."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from benchmarks.report import Line

MANAGE = Path(__file__).parent.parent / "manage.py"


@dataclass(frozen=True)
class Scaling:
    title: str
    module: str
    """Its `measure(size)` fills an empty installation, and prints seconds by name as JSON."""
    noun: str
    small: int
    large: int
    target: str

    def report(self, scale: float) -> list[Line]:
        sizes = (max(round(self.large * scale), self.small), self.small)
        large, small = map(self._measure, sizes)
        headers = (*(f"{size:,} {self.noun}" for size in sizes), "Ratio")
        table = Table(
            "",
            *(Column(header, justify="right") for header in headers),
            title=self.title + ("" if scale == 1 else f" (at scale {scale:g})"),
            caption=f"Target: {self.target}",
        )
        for name, seconds in large.items():
            table.add_row(name, f"{seconds:.3f} s", f"{small[name]:.3f} s", f"{seconds / small[name]:.1f}×")
        Console().print(table)
        return []

    def _measure(self, size: int) -> dict[str, float]:
        """In a process of its own, since Django reads its home once."""
        with tempfile.TemporaryDirectory(prefix="tagloom-bench-") as home:
            env = {
                key: value for key, value in os.environ.items() if not key.startswith(("TAGLOOM_", "DJANGO_"))
            }
            script = f"from benchmarks.{self.module} import measure; measure({size})"
            command = [sys.executable, str(MANAGE), "shell", "--no-imports", "--command", script]
            return json.loads(subprocess.check_output(command, env=env | {"TAGLOOM_HOME": home}))


class Race(Scaling):
    """At its large size alone, against the last of its figures."""

    def report(self, scale: float) -> list[Line]:
        figures = self._measure(size := max(round(self.large * scale), self.small))
        columns = (Column(header, justify="right") for header in ("Time", "Ratio"))
        table = Table(
            "", *columns, title=f"{self.title}: {size:,} {self.noun}", caption=f"Target: {self.target}"
        )
        for name, seconds in figures.items():
            table.add_row(name, f"{seconds:.2f} s", f"{seconds / list(figures.values())[-1]:.2f}×")
        Console().print(table)
        return []


@dataclass(frozen=True)
class Deadline(Scaling):
    """At one size. Its figures end with the seconds that have a limit, and then the peak memory."""

    most: float

    def report(self, scale: float) -> list[Line]:
        *times, (_, peak) = self._measure(self.large).items()
        table = Table("", Column("Time", justify="right"), title=self.title, caption=f"Target: {self.target}")
        for name, seconds in times:
            table.add_row(name, f"{seconds:.3f} s")
        Console().print(table)
        seconds = times[-1][1]
        cost = f"{seconds:.2f} s, {peak / 2**30:.2f} GiB"
        return [Line(self.title, cost, "", f"≤ {self.most:g} s", round(seconds, 2) <= self.most)]


SCALINGS = [
    Scaling("CSV load: ten times the rows", "csv_load", "MB", 100, 1000, "about 10×"),
    Race("Sync from PostgreSQL", "sync", "rows", 1000, 10_000_000, "at most 2× the server's COPY to a file"),
    Scaling(
        "Submission checks: a script of 1,000 lines", "submission_checks", "lines", 40, 1000, "under 2 s"
    ),
    Deadline(
        "A trivial run on a warm worker",
        "trivial_run",
        "rows",
        100,
        100,
        "at most 0.3 s from click to result",
        0.3,
    ),
    Scaling("Canvas page: 200 nodes in Chromium", "canvas_page", "nodes", 10, 200, "it stays smooth"),
    Scaling(
        "Incremental write: one day of 100,000 rows into a history",
        "incremental_write",
        "days",
        20,
        200,
        "at most 1.5× with a cleaning rule or a growing key",
    ),
    Scaling(
        "Audiences: 2,000,000 entities and 50 tags",
        "tagged",
        "entities",
        20_000,
        2_000_000,
        "a live count under 0.5 s, each step of “why” under 1 s, the API's p95 under 20 ms",
    ),
    Scaling("Lineage page: 100,000 records stored", "lineage_page", "records", 1000, 100_000, "under 0.5 s"),
    Scaling(
        "Scheduler: 2,000 scheduled jobs and 200,000 past runs",
        "scheduler",
        "jobs",
        20,
        2000,
        "Operations page under 0.5 s, a tick under 1 s, a dependent's start within 0.5 s",
    ),
]
