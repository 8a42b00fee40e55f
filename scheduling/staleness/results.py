"""A result is a version that a run computed. These find what it read, and what read it."""

from dataclasses import dataclass, replace

from django.db.models import Q

from scheduling.kinds import DatedInput
from scheduling.models import Run
from scheduling.staleness.models import results_in_force
from workbench.catalog import reading
from workbench.catalog.models import Dataset, Version
from workbench.projects.access import Forbidden
from workbench.projects.codes import split_reference
from workbench.projects.models import User


@dataclass(frozen=True)
class Read:
    dataset: Dataset
    version: Version
    dated: DatedInput | None


def maker_of(version: Version) -> Run | None:
    """A restored version has the rows, and so the inputs, of the one that it copies."""
    return (version.original or version).runs.select_related("job__project", "job__owner", "revision").first()


def reads_of(run: Run) -> list[Read]:
    """By the revision that it ran, whatever has been published since."""
    job, dated = run.root.job, dict[tuple[str, str], DatedInput]()
    inputs = run.inputs.select_related("dataset__project", "version__dataset__project").order_by("pk")
    fields = {
        (each.project.code, each.code): [name.casefold() for name, _ in each.schema]
        for each in filter(None, (read.dataset for read in inputs))
    }
    for each in job.kind.dated_inputs(run.definition, run.business_date):
        key = split_reference(each.reference, job.project)
        if each.field.casefold() not in fields.get(key, [each.field.casefold()]):
            continue  # In a join, SQL need not say whose field it tests.
        first = dated.setdefault(key, each)
        if first is not each and first.field == each.field:
            dated[key] = replace(first, spans=first.spans + each.spans)
    return [
        Read(read.dataset, read.version, dated.get((read.dataset.project.code, read.dataset.code)))
        for read in inputs
        if read.dataset and read.version and not read.version.expired
    ]


def may_read(user: User, dataset: Dataset, *, in_part: bool = False) -> bool:
    try:
        reading.versions(user, dataset, in_part=in_part)
    except Forbidden:
        return False
    return True


def results_below(version: Version) -> set[int]:
    """The results in force wherever a run that read its dataset for its date has written."""
    made = Version.objects.filter(
        runs__inputs__version__dataset=version.dataset_id,
        runs__inputs__version__business_date=version.business_date,
    )
    # A restored version has no run, so its chain is found by the versions before it.
    dates = made.values("business_date")
    chains = Version.objects.filter(
        Q(business_date__in=dates) | Q(business_date=None), dataset__in=made.values("dataset")
    )
    return set(results_in_force().filter(pk__in=chains).values_list("pk", flat=True))
