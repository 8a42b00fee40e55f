"""Output names are free, and no job reads, however indirectly, what it writes."""

from collections.abc import Iterator

from scheduling import jobs
from scheduling.lineage import name_for
from scheduling.models import Job
from scheduling.submission.subject import Submission
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError
from workbench.projects import codes


def check(subject: Submission) -> Iterator[Finding]:
    for use in subject.outputs:
        try:
            codes.check_free(subject.job.project, use.reference, jobs.holder(subject.definition))
        except UserError as error:
            yield Finding(use.place, str(error))
        if use.reference == subject.job.code and use.place != ("code",):
            yield Finding(use.place, f"“{use.reference}” is the code of this job itself. Choose another.")
    for use in subject.inputs:
        if path := _path_from(subject.job, subject.sources[use.reference], set()):
            names = [name_for(subject.user, job) for job in (*path, subject.job)]
            yield Finding(use.place, f"This would make a loop: {' → '.join(names)}.")


def _path_from(origin: Job, dataset: Dataset, seen: set[int]) -> list[Job]:
    """The jobs through which `origin` feeds `dataset`, itself first."""
    for writer in Job.objects.filter(links__dataset=dataset, links__writes=True).exclude(pk__in=seen):
        if writer.pk == origin.pk:
            return [origin]
        seen.add(writer.pk)
        for source in writer.inputs():
            if path := _path_from(origin, source, seen):
                return [*path, writer]
    return []
