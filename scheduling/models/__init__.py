from scheduling.models.jobs import Dependency, Draft, Job, KindManager, Link, Revision, UnsavedForm
from scheduling.models.runs import Backfill, LogLine, Run, RunInput

__all__ = [
    "Backfill",
    "Dependency",
    "Draft",
    "Job",
    "KindManager",
    "Link",
    "LogLine",
    "Revision",
    "Run",
    "RunInput",
    "UnsavedForm",
]
