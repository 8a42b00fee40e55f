"""What is submitted to development and not yet published, and publishing it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from scheduling.admitting import rows_have_changed
from scheduling.batches import Outcome, naming, publish_together
from scheduling.models import Job, Revision
from scheduling.publishing_order import in_order
from scheduling.submitting.sections import Section, change_type, sections
from workbench.catalog.checks.definitions import RuleDefinition
from workbench.catalog.checks.rules import definitions_of, set_rules
from workbench.catalog.lookups import lookup_definition, save_lookup
from workbench.catalog.models import Dataset, LookupTable
from workbench.engine.errors import UserError
from workbench.projects import access, audit
from workbench.projects.models import Project, Role, User


@dataclass(frozen=True)
class Change:
    revision: Revision
    """That of development."""
    live: Revision | None

    @property
    def _live_data(self) -> dict[str, Any] | None:
        return self.live.data if self.live else None

    @property
    def type(self) -> str:
        type = change_type(self.live.data if self.live else None, self.revision.data)
        is_held = type == "Unchanged" and self.live and rows_have_changed(self.live.job)
        return gettext_noop("Row grants changed") if is_held else type

    @property
    def effect_view(self) -> str:
        job = self.revision.job
        return job.kind.effect_view(self.revision.definition, job.project.home)

    @property
    def sections(self) -> list[Section]:
        return sections(self._live_data, self.revision.data)


@dataclass(frozen=True)
class RuleChange:
    dataset: Dataset
    """That of development."""
    added: list[RuleDefinition]
    removed: list[RuleDefinition]


def _in_force(project: Project) -> dict[str, Revision]:
    found = Revision.objects.filter(pk__in=project.jobs.values("published")).order_by("job__code")
    return {each.job.code: each for each in found.select_related("job__project", "author")}


def pending(project: Project) -> list[Change]:
    """In the order in which they would be published."""
    live = _in_force(project)
    changes = {code: Change(each, live.get(code)) for code, each in _in_force(project.development).items()}
    changed = [each.revision.definition for each in changes.values() if each.type != "Unchanged"]
    last_places = {each.code: at for at, each in enumerate(in_order(project, changed))}
    return [changes[code] for code in sorted(last_places, key=last_places.__getitem__)]


def pending_lookups(project: Project) -> list[LookupTable]:
    live = [lookup_definition(each) for each in project.lookup_tables.all()]
    return [each for each in project.development.lookup_tables.all() if lookup_definition(each) not in live]


def pending_rules(project: Project, changes: Collection[Change]) -> list[RuleChange]:
    """Of the datasets that production has, or gets with these changes."""
    live = {each.code: definitions_of(each) for each in project.datasets.prefetch_related("rules")}
    datasets = project.development.datasets.filter(retired=False).prefetch_related("rules").order_by("code")
    coming = set(datasets.filter(links__writes=True, links__job__in=[each.revision.job for each in changes]))
    found = []
    for dataset in datasets:
        new, old = definitions_of(dataset), live.get(dataset.code, [])
        added, removed = [r for r in new if r not in old], [r for r in old if r not in new]
        if (added or removed) and (dataset.code in live or dataset in coming):
            found.append(RuleChange(dataset, added, removed))
    return found


def deleted(project: Project) -> list[Job]:
    """Production's jobs that development no longer has."""
    return list(project.jobs.exclude(code__in=project.development.jobs.values("code")).order_by("code"))


@transaction.atomic
def release(
    user: User,
    project: Project,
    revisions: Collection[int],
    lookups: Collection[int] = (),
    comment: str = "",
    check_only: bool = False,
    rules_of: Collection[int] = (),
) -> list[Outcome]:
    """All or none, through production's checks. They were reviewed when they were submitted."""
    access.require_role(user, project, Role.DEVELOPER)
    chosen = [each for each in _in_force(project.development).values() if each.pk in revisions]
    if len(chosen) < len(set(revisions)):
        raise UserError(
            gettext("One of these was submitted again or deleted meanwhile. Look at the list again.")
        )
    outcomes = []
    for lookup in project.development.lookup_tables.filter(pk__in=lookups):
        with naming(name := f"{project.code}.{lookup.code}"):
            save_lookup(user, project, lookup_definition(lookup))
        outcomes.append(Outcome(name, "published", []))
    definitions = [each.job.kind.definition.parse(each.data) for each in chosen]
    outcomes += publish_together(user, project, definitions, comment, settled=True)
    for dataset in project.development.datasets.filter(pk__in=rules_of):
        with naming(
            name := gettext("the checks of {project_code}.{dataset_code}").format(
                project_code=project.code, dataset_code=dataset.code
            )
        ):
            if (live := project.datasets.filter(code=dataset.code).first()) is None:
                raise UserError(
                    gettext("Production has no such dataset. Publish the job that writes it too.")
                )
            set_rules(user, live, definitions_of(dataset))
        outcomes.append(Outcome(name, "published", []))
    if not outcomes:
        raise UserError(gettext("Choose what to publish."))
    audit.record(user, project, f"Released {', '.join(each.reference for each in outcomes)}")
    transaction.set_rollback(check_only)
    return outcomes
