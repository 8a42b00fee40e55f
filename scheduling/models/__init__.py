from scheduling.models.errands import Errand, Trial
from scheduling.models.jobs import Dependency, Draft, Job, KindManager, Link, Revision, UnsavedForm, Workflow
from scheduling.models.parameters import GlobalParameter
from scheduling.models.runs import Backfill, LogLine, LogSource, Run, RunInput

__all__ = [
    "Backfill",
    "Dependency",
    "Draft",
    "Errand",
    "GlobalParameter",
    "Job",
    "KindManager",
    "Link",
    "LogLine",
    "LogSource",
    "Revision",
    "Run",
    "RunInput",
    "Trial",
    "UnsavedForm",
    "Workflow",
]
