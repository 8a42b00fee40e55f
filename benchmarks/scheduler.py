"""The scheduler and the operations page on a large installation, beside the same on a small one."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

TITLE = "Scheduler: 2,000 scheduled jobs and 200,000 past runs"
JOBS, SMALL_JOBS = 2000, 20
MANAGE = Path(__file__).parent.parent / "manage.py"
TARGETS = "Operations page under 0.5 s, a tick under 1 s, a dependent's start within 0.5 s"


def _measure(jobs: int) -> dict[str, float]:
    """In a process of its own, since Django reads its home once."""
    with tempfile.TemporaryDirectory(prefix="tagloom-bench-") as home:
        env = {key: value for key, value in os.environ.items() if not key.startswith(("TAGLOOM_", "DJANGO_"))}
        script = f"from benchmarks.installation import measure; measure({jobs})"
        command = [sys.executable, str(MANAGE), "shell", "--no-imports", "--command", script]
        return json.loads(subprocess.check_output(command, env=env | {"TAGLOOM_HOME": home}))


def report(scale: float) -> None:
    jobs = max(round(JOBS * scale), SMALL_JOBS)
    small, large = _measure(SMALL_JOBS), _measure(jobs)
    table = Table(
        "",
        *(Column(header, justify="right") for header in (f"{jobs:,} jobs", f"{SMALL_JOBS} jobs", "Ratio")),
        title=TITLE + ("" if scale == 1 else f" (at scale {scale:g})"),
        caption=f"Target: {TARGETS}",
    )
    for name, seconds in large.items():
        table.add_row(name, f"{seconds:.3f} s", f"{small[name]:.3f} s", f"{seconds / small[name]:.1f}×")
    Console().print(table)
