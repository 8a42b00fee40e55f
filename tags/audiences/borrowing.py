"""An audience that draws on another project's entities must keep to that project's suppression rule."""

from collections.abc import Iterator

from django.db.models import Q
from django.utils.translation import gettext

from scheduling.kinds import Use
from scheduling.models import Job
from tags.audiences.definition import AudienceDefinition
from tags.audiences.references import entity_type_of, inputs_of
from tags.entities.definition import governing, job_code
from tags.models import Audience, EntityJob, OfflineDataset
from workbench.catalog.models import Dataset
from workbench.engine.conditions import AnyOf, Node, Test, members
from workbench.engine.errors import Finding
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


def check_rules(definition: AudienceDefinition, project: Project) -> Iterator[Finding]:
    for use, home in _ignored(definition, project):
        type_code = entity_type_of(definition, project)
        yield use.finding(
            gettext(
                "{reference} draws on the project {home_code}, whose suppression rule for {type_code} would "
                "not hold here. Make this audience in {home_code}, or add that rule to the one for "
                "{type_code} in {project_code}."
            ).format(
                reference=use.reference, home_code=home.code, type_code=type_code, project_code=project.code
            )
        )


def ignoring(rules: Job) -> list[Job]:
    """The published audiences of other projects that do not keep to this entity type's rule."""
    of_type = Audience.objects.filter(traits__entity_type__code=rules.shown.definition.type)
    return [
        each
        for each in of_type.exclude(project=rules.project).select_related("project", "published")
        if any(home == rules.project for _, home in _ignored(each.shown.definition, each.project))
    ]


def _ignored(definition: AudienceDefinition, project: Project) -> Iterator[tuple[Use, Project]]:
    """Each project whose rule is not part of the audience's own, with the first input that draws on it."""
    own = _grounds(governing(definition).suppress, project)
    others = EntityJob.objects.filter(code=job_code(entity_type_of(definition, project)))
    others = others.exclude(project=project).exclude(published=None)
    unmet = {
        job.project_id: job.project
        for job in others.select_related("project", "published")
        if not _grounds(job.shown.definition.suppress, job.project) <= own
    }
    for use in inputs_of(definition) if unmet else ():
        for home in sorted(_homes(use.reference, project) & unmet.keys()):
            yield use, unmet.pop(home)


def _grounds(rule: Node | None, project: Project) -> set[object]:
    """The conditions of which each alone suppresses, in a form that is the same in every project."""

    def spelled(node: Node) -> object:
        if isinstance(node, Test):
            return split_reference(node.field, project), node.op, tuple(node.texts)
        key, children = members(node)
        return key, frozenset(map(spelled, children))

    if rule is None:
        return set()
    if isinstance(rule, Test) or (not isinstance(rule, AnyOf) and len(rule.all) > 1):
        return {spelled(rule)}
    return {ground for child in members(rule)[1] for ground in _grounds(child, project)}


def _homes(reference: str, project: Project) -> set[int]:
    """The projects of the tags, audiences and offline datasets that it is, or is made from."""
    home, code = split_reference(reference, project)
    read = Dataset.objects.filter(project__code=home, code=code)
    of_entities = Job.objects.filter(Q(traits__isnull=False) | Q(pk__in=OfflineDataset.objects.values("pk")))
    homes: dict[int, int] = {}
    while makers := dict(
        of_entities.filter(links__dataset__in=read, links__declares=True)
        .exclude(pk__in=homes)
        .values_list("pk", "project")
    ):
        homes |= makers
        read = Dataset.objects.filter(links__job__in=list(makers), links__writes=False)
    return set(homes.values())
