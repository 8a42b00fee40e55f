"""Keeps the catalog in step with what published jobs will write."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import jobs
from scheduling.kinds import Sources
from scheduling.lineage import name_for, readers_of
from scheduling.lineages.recording import record_lineage
from scheduling.models import Job, Link
from scheduling.reliance import Structures, upset
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import inherit_restriction
from workbench.projects import access, codes
from workbench.projects.models import User
from workbench.ui.words import Words


@dataclass(frozen=True)
class Breakage:
    """A job that a change would break, in the words that the one who makes it may read."""

    job: str
    cause: str = ""
    advice: Words = _("Add the new beside the old, move that job over, and then remove the old.")

    def __str__(self) -> str:
        return " ".join(
            filter(
                None, [gettext("This would break {job}.").format(job=self.job), self.cause, str(self.advice)]
            )
        )


def link(job: Job, sources: Sources, targets: Iterable[Dataset]) -> list[Dataset]:
    """Declares the published revision's outputs. Returns those that it no longer has, whose rows stay."""
    before = list(job.own_outputs())
    own = _declare(job, sources)
    job.links.all().delete()
    Link.objects.bulk_create(
        [Link(job=job, dataset=dataset, writes=False) for dataset in set(sources.values())]
        + [Link(job=job, dataset=each, writes=True, declares=each in own) for each in {*own, *targets}]
    )
    job.kind.linked(job)
    retired = [dataset for dataset in before if dataset not in own]
    Dataset.objects.filter(pk__in=[dataset.pk for dataset in retired]).update(retired=True)
    return retired


def _declare(job: Job, sources: Sources) -> list[Dataset]:
    definition, outputs = job.shown.definition, []
    for declaration in job.kind.declare(definition, job.project, sources):
        codes.take(job.project, declaration.code, jobs.holder(definition))
        outputs.append(dataset := datasets.declare(job.project, job.owner, declaration))
        if dataset.view_of:
            inherit_restriction(dataset, [dataset.view_of])
    return outputs


def published_sources(job: Job) -> Sources | None:
    """None if one has been deleted, which its owner can do once the job has lost its access."""
    linked = {(dataset.project.code, dataset.code): dataset for dataset in job.inputs()}
    wanted = {
        u.reference: codes.split_reference(u.reference, job.project)
        for u in job.kind.inputs(job.shown.definition)
    }
    return (
        {reference: linked[key] for reference, key in wanted.items()}
        if set(wanted.values()) <= set(linked)
        else None
    )


def carry_downstream(
    user: User, job: Job, dropped: list[Dataset], before: Structures, along: Container[Job] = ()
) -> Iterator[Breakage]:
    """Passes the outputs' new structure on to the jobs that read them, and yields those that it breaks.

    `before` are their structures as they were. The jobs `along` are submitted together with the change.
    """
    stranded = set()
    for dataset in dropped:
        for reader in readers_of([dataset]):
            stranded.add(reader)
            yield Breakage(
                name_for(user, reader),
                gettext("It reads {dataset}, which would no longer be written.").format(dataset=dataset),
            )
    for reader in readers_of(job.own_outputs()):
        if reader == job or reader in stranded or (sources := published_sources(reader)) is None:
            continue
        findings = reader.kind.check(reader.shown.definition, reader.project, sources)
        cause = findings[0].message if findings else "" if reader in along else upset(reader, sources, before)
        if cause:
            yield Breakage(name_for(user, reader), cause * access.can(user, access.Action.VIEW, reader))
            continue
        record_lineage(reader, sources)
        structures = [
            (dataset, dataset.schema, datasets.notes_of(dataset)) for dataset in reader.own_outputs()
        ]
        declared = _declare(reader, sources)
        # What a view shows may mean something else now, though it looks the same.
        if any(dataset.view_of_id for dataset in declared) or structures != [
            (dataset, dataset.schema, datasets.notes_of(dataset)) for dataset in declared
        ]:
            yield from carry_downstream(
                user, reader, [], {each: each.fields for each, *_ in structures}, along
            )
