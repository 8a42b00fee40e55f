"""Which job passes which parameter to which. That is settled when the receiver is submitted."""

from collections.abc import Iterable, Iterator, Sequence

from django.db.models import Q

from scheduling.definitions import Depends, JobDefinition
from scheduling.dependencies import stated_upstreams
from scheduling.lineage import writers_of
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects.codes import split_reference


def passed_by(job: Job) -> dict[str, str]:
    """As it is published, with their defaults."""
    try:
        return job.kind.passes(job.published.definition) if job.published else {}
    except UserError:
        return {}  # A broken definition fails its own runs, and stops nothing else.


def offered(job: Job, awaited: Iterable[str], depends: Sequence[Depends]) -> dict[str, list[Job]]:
    """What the upstream jobs of one that reads these datasets, and states these dependencies, pass."""
    named = Q(pk=None)
    for home, code in {split_reference(reference, job.project) for reference in awaited}:
        named |= Q(project__code=home, code=code)
    upstream = dict.fromkeys(writers_of(Dataset.objects.filter(named)).order_by("pk"), True)
    upstream |= {sender: each.enabled for sender, each in stated_upstreams(None, job, depends).items()}
    found: dict[str, list[Job]] = {}
    for sender in (sender for sender, enabled in upstream.items() if enabled and sender != job):
        for name in passed_by(sender):
            found.setdefault(name, []).append(sender)
    return found


def of(definition: JobDefinition) -> Iterator[tuple[str, Job]]:
    """Each parameter that it receives, with its sender."""
    for name, references in definition.receives.items():
        for home, code in (reference.split(".") for reference in references):
            sender = Job.objects.select_related("project").filter(project__code=home, code=code).first()
            if sender and name in passed_by(sender):
                yield name, sender


def defaults(definition: JobDefinition) -> dict[str, str]:
    return {name: passed_by(sender)[name] for name, sender in of(definition)}


def receivers(sender: Job) -> dict[Job, list[str]]:
    """The published jobs that take parameters from it, with the names of those."""
    candidates = Job.objects.filter(published__isnull=False).exclude(published__receives={})
    return {
        job: [name for name, senders in job.shown.definition.receives.items() if str(sender) in senders]
        for job in candidates.select_related("project", "published").order_by("pk")
        if job.published and any(str(sender) in each for each in job.published.receives.values())
    }


def sources_behind(sender: Job) -> set[Dataset]:
    """The datasets of which its values may be made, through its own senders too."""
    found, jobs = set[Dataset](), [sender]
    for job in jobs:
        found.update(job.inputs())
        jobs += {above for _, above in of(job.shown.definition)} - set(jobs)
    return found
