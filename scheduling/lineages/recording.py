"""Keeps a job's lineage in step with its published revision."""

from collections import defaultdict
from functools import cache

from django.utils.translation import gettext

from scheduling.kinds import Sources
from scheduling.lineages.models import Derivation
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.projects.codes import split_reference

MAX_RECORDS = 100_000


def record_lineage(job: Job, sources: Sources) -> list[str]:
    """Once the datasets that it writes exist. Returns what to tell the user."""
    job.derivations.all().delete()

    @cache
    def find(reference: str) -> int:
        home, code = split_reference(reference, job.project)
        return Dataset.objects.values_list("pk", flat=True).get(project__code=home, code=code)

    found, count = defaultdict[tuple[int, int], set[tuple[str, str]]](set), 0
    for flow in job.kind.lineage(job.shown.definition, job.project, sources):
        pairs = found[find(flow.source), find(flow.target)]
        if flow.target_column and (pair := (flow.source_column, flow.target_column)) not in pairs:
            pairs.add(pair)
            if (count := count + 1) > MAX_RECORDS:
                return [
                    gettext("Its lineage has more than {max_records:,} records, so none are saved.").format(
                        max_records=MAX_RECORDS
                    )
                ]
    Derivation.objects.bulk_create(
        Derivation(job=job, source_id=source, target_id=target, columns=sorted(pairs))
        for (source, target), pairs in found.items()
    )
    return []
