"""Making a development twin that starts out as production is."""

from collections.abc import Sequence
from itertools import chain

from django.db import transaction
from django.utils.translation import gettext

from scheduling import jobs, publishing, registry
from scheduling.definitions import JobDefinition
from scheduling.deleting import delete_job
from scheduling.models import Draft
from scheduling.parts import earlier_versions
from scheduling.publishing_order import in_order
from scheduling.submitting.models import Proposal
from workbench.catalog import copying
from workbench.catalog.bin import entries
from workbench.catalog.checks.rules import copy_rules
from workbench.catalog.lookups import lookup_definition, save_lookup
from workbench.engine.errors import UserError
from workbench.projects import services
from workbench.projects.models import Project, User


@transaction.atomic
def add_development(user: User, project: Project, with_rows: bool) -> list[str]:
    """Returns what to tell the user."""
    twin, notes = services.create_twin(user, project), []
    for lookup in project.lookup_tables.all():
        save_lookup(user, twin, lookup_definition(lookup))
    for table in copying.uncopied(twin):
        copying.copy_table(user, table, with_rows)
    published = {job.code: job for job in project.jobs.exclude(published=None)}
    unsubmitted = {}
    earlier = [definition for job in published.values() for definition in earlier_versions(job)]
    for definition in chain(earlier, in_order(twin, [job.shown.definition for job in published.values()])):
        owner = published[definition.code].owner
        try:
            with transaction.atomic():
                submitter = owner if owner in services.possible_owners(twin) else user
                publishing.publish_alone(submitter, twin, definition, None, "As in production", settled=True)
        except UserError as error:
            unsubmitted[definition.code] = definition
            notes.append(
                gettext("{code} is only a draft in development, since it fails a check. {error}").format(
                    code=definition.code, error=error
                )
            )
    for output in twin.datasets.filter(derived=True):
        if original := project.datasets.filter(code=output.code).first():
            copy_rules(original, output)
    drafts = Draft.objects.filter(job__project=project)
    for definition in (unsubmitted | {draft.job.code: draft.definition for draft in drafts}).values():
        job = twin.jobs.filter(code=definition.code).first()
        jobs.save_draft(user, twin, definition, job.stamp if job else jobs.NEW)
    _clear_drafts(user, project)
    return notes


def _clear_drafts(user: User, project: Project) -> None:
    for job in project.jobs.filter(published=None):
        delete_job(user, job)
        entries.purge(entries.listed()[0])  # It lives on in development.
    Draft.objects.filter(job__project=project).delete()
    project.proposals.filter(state__in=Proposal.LIVE).update(state=Proposal.State.VOID)


def copy_missing(user: User, development: Project, definitions: Sequence[JobDefinition]) -> None:
    """The structure of each table of production that they name, and that development lacks."""
    named = {use.reference for each in definitions for use in registry.kind(each.kind).inputs(each)}
    for table in copying.uncopied(development).filter(code__in=named):
        copying.copy_table(user, table, with_rows=False)
