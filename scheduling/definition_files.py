"""`apply` and `dump`: a project's definitions as one file."""

from collections import Counter
from typing import Any, Literal

from django.conf import settings
from django.db import transaction

from scheduling import registry
from scheduling.batches import Outcome, Unreviewed, naming, publish_together
from scheduling.definitions import JobDefinition
from scheduling.environments import twins
from scheduling.logical import sections
from scheduling.logical.definition import SectionNames
from scheduling.parts import earlier_versions
from scheduling.publishing_order import in_order
from scheduling.submitting import reviews
from scheduling.yaml_text import parse_yaml, yaml_text
from workbench.catalog.checks.definitions import ChecksDefinition
from workbench.catalog.checks.rules import apply_checks, checks_of
from workbench.catalog.lookups import LookupDefinition, lookup_definition, save_lookup
from workbench.engine.definitions import Code, Definition, Description, Name
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access
from workbench.projects import services as projects
from workbench.projects.models import Project, Role, User

Parsed = LookupDefinition | ChecksDefinition | JobDefinition
NOT_JOBS: dict[str, type[Parsed]] = {"lookup": LookupDefinition, "checks": ChecksDefinition}
"""The kinds whose codes are not in the jobs' namespace."""


class DefinitionFile(Definition):
    project: Code
    name: Name | None = None
    description: Description | None = None
    timezone: str | None = None
    mode: Literal["basic", "dev_prod"] | None = None
    data_sections: dict[Code, SectionNames] = {}
    objects: list[dict[Any, Any]] = []


def apply(user: User, source: bytes, check_only: bool = False) -> list[Outcome]:
    """Publishes every object, or none. Those that need a code review are put to their reviewers."""
    if len(source) > settings.DEFINITION_BYTES:
        raise UserError(f"A definition file has at most {settings.DEFINITION_BYTES:,} bytes.")
    try:
        return _apply(user, DefinitionFile.parse(parse_yaml(source)), check_only)
    except Unreviewed as unreviewed:
        if check_only:
            raise
        if not Project.objects.filter(pk=unreviewed.waiting[0][0].project_id).exists():
            raise UserError(f"{unreviewed}\nApply the project first, with no objects.") from None
        with transaction.atomic():
            asked = [reviews.ask(each, causes, unreviewed.proposed) for each, causes in unreviewed.waiting]
        advice = "Nothing was changed. Apply the file again once it is approved, under Code Reviews."
        raise UserError("\n".join([*map(reviews.status, asked), advice])) from None


def contents(source: bytes) -> tuple[Project | None, list[JobDefinition]]:
    """The jobs of a file that has passed its checks, and their project, unless it is new."""
    file = DefinitionFile.parse(parse_yaml(source))
    jobs = [each for each in _parse_objects(file) if isinstance(each, JobDefinition)]
    return Project.objects.filter(code=file.project).first(), jobs


@transaction.atomic
def _apply(user: User, file: DefinitionFile, check_only: bool) -> list[Outcome]:
    parsed = _parse_objects(file)
    lookups = [each for each in parsed if isinstance(each, LookupDefinition)]
    versions = [each for each in parsed if isinstance(each, JobDefinition)]
    definitions = list({each.code: each for each in versions}.values())
    project = projects.ensure_project(user, file.project)
    access.require_role(user, project, Role.VISITOR)
    stated = file.model_dump(include={"name", "description", "timezone"}, exclude_none=True)
    projects.change_project(user, project, **stated)
    if file.mode == "basic" and project.twin:
        raise UserError(f"mode: {project.home.code} is a Dev-Prod project, and stays one.")
    if file.mode == "dev_prod" and not project.twin:
        twins.add_development(user, project, with_rows=False)
    first = project.development if project.is_released_to else project
    with naming("data_sections"):
        sections.apply_names(user, project, file.data_sections)
    outcomes = []
    for lookup in lookups:
        with naming(f"lookup {lookup.code}"):
            for each in {first, project}:
                save_lookup(user, each, lookup)
        outcomes.append(Outcome(f"{project.code}.{lookup.code}", "lookup table saved", []))
    if first != project:
        twins.copy_missing(user, first, definitions)
    earlier = [each for each in versions if each not in definitions and not _is_known(project, each)]
    then = project if first != project else None
    outcomes += publish_together(user, first, definitions, then=then, earlier=earlier)
    for checks in (each for each in parsed if isinstance(each, ChecksDefinition)):
        with naming(f"checks {checks.code}"):
            apply_checks(user, [project, first], checks)
        outcomes.append(Outcome(f"{project.code}.{checks.code}", "checks saved", checks.notes))
    transaction.set_rollback(check_only)
    return outcomes


def _is_known(project: Project, version: JobDefinition) -> bool:
    job = project.jobs.filter(code=version.code).exclude(published=None).first()
    known = [job.shown.definition, *earlier_versions(job)] if job else []
    return any(version.model_copy(update={"owner": each.owner}).same_as(each) for each in known)


def _parse_objects(file: DefinitionFile) -> list[Parsed]:
    parsed: list[Parsed] = []
    problems = []
    for at, data in enumerate(file.objects):
        try:
            with naming(f"objects[{at}]" + (f" ({data['code']})" if "code" in data else "")):
                if "kind" not in data:
                    raise Invalid([Finding(("kind",), "This is required.")])
                model = NOT_JOBS.get(str(data["kind"])) or registry.kind(data["kind"]).definition
                parsed.append(model.parse(data))
        except UserError as error:
            problems.append(str(error))
    named = [(NOT_JOBS.get(item.kind), item.code, getattr(item, "version", 0)) for item in parsed]
    # A template comes once for each of its versions, and the last is the current one.
    counts = Counter(named) | Counter((*name, 0) for *name, _ in set(named) if (*name, 0) in named)
    problems += [
        f"The file has {n} objects with the code “{code}”." for (_, code, _), n in counts.items() if n > 1
    ]
    if problems:
        raise UserError("\n".join(problems))
    return parsed


def dump(user: User, project: Project) -> str:
    access.require_role(user, project, Role.VISITOR)
    published = project.jobs.exclude(published=None).select_related("published", "owner").order_by("code")
    jobs = [job.shown.definition.model_copy(update={"owner": job.owner.username}) for job in published]
    lookups = map(lookup_definition, project.lookup_tables.order_by("code"))
    file = DefinitionFile(
        project=project.code,
        name=None if project.name == project.code else project.name,
        description=project.description or None,
        timezone=project.timezone,
        mode="dev_prod" if project.is_released_to else None,
        data_sections=sections.names_in(project),
    )
    named = (part for each in jobs for part in registry.kind(each.kind).parts(each))
    in_use = {(part.reference, part.version) for part in named}
    versions = (version for job in published for version in earlier_versions(job))
    earlier = [
        each.model_copy(update={"owner": None}) for each in versions if (each.code, each.version) in in_use
    ]
    objects = [each.dump() for each in (*lookups, *earlier, *in_order(project, jobs), *checks_of(project))]
    return yaml_text(file.dump() | {"objects": objects})
