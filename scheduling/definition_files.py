"""`apply` and `dump`: a project's definitions as one file."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction

from scheduling import publishing, registry
from scheduling.definitions import JobDefinition
from scheduling.publishing_order import in_order
from scheduling.submission.running import CheckFailed
from scheduling.yaml_text import parse_yaml, yaml_text
from workbench.catalog.lookups import LookupDefinition, lookup_definition, save_lookup
from workbench.engine.definitions import Code, Definition, Description, Name
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access
from workbench.projects import services as projects
from workbench.projects.models import Project, Role, User


class DefinitionFile(Definition):
    project: Code
    name: Name | None = None
    description: Description | None = None
    timezone: str | None = None
    objects: list[dict[Any, Any]] = []


@dataclass(frozen=True)
class Outcome:
    reference: str
    summary: str
    notes: list[str]


@transaction.atomic
def apply(user: User, source: bytes, check_only: bool = False) -> list[Outcome]:
    """Publishes every object, or none."""
    if len(source) > settings.DEFINITION_BYTES:
        raise UserError(f"A definition file has at most {settings.DEFINITION_BYTES:,} bytes.")
    file = DefinitionFile.parse(parse_yaml(source))
    lookups, definitions = _parse_objects(file)
    project = projects.ensure_project(user, file.project)
    access.require_role(user, project, Role.VISITOR)
    stated = file.model_dump(include={"name", "description", "timezone"}, exclude_none=True)
    projects.change_project(user, project, **stated)
    outcomes = []
    for lookup in lookups:
        with _naming(f"lookup {lookup.code}"):
            save_lookup(user, project, lookup)
        outcomes.append(Outcome(f"{project.code}.{lookup.code}", "lookup table saved", []))
    outcomes += _publish_all(user, project, definitions)
    transaction.set_rollback(check_only)
    return outcomes


def _publish_all(user: User, project: Project, definitions: list[JobDefinition]) -> list[Outcome]:
    publications = []
    for definition in in_order(project, definitions):
        with _naming(f"{project.code}.{definition.code}"):
            publications.append(publishing.publish_alone(user, project, definition, stamp=None))
    owners = dict(project.jobs.values_list("code", "owner__username"))
    for definition in definitions:
        if definition.owner not in (None, owners[definition.code]):
            raise UserError(
                f"{project.code}.{definition.code}: owner: Its workflow goes to {owners[definition.code]}, "
                f"so it cannot stay with {definition.owner}."
            )
    # Only now, since the file may mend a reader together with what it reads.
    outcomes: dict[str, Outcome] = {}
    for each in publications:
        with _naming(str(each.job)):
            publishing.refuse_breakages(user, each)
        earlier = outcomes.get(str(each.job))
        summary = "published" if each.changed else "unchanged"
        outcomes[str(each.job)] = Outcome(
            str(each.job), summary, (earlier.notes if earlier else []) + each.notes
        )
    return list(outcomes.values())


def _parse_objects(file: DefinitionFile) -> tuple[list[LookupDefinition], list[JobDefinition]]:
    parsed: list[LookupDefinition | JobDefinition] = []
    problems = []
    for at, data in enumerate(file.objects):
        try:
            with _naming(f"objects[{at}]" + (f" ({data['code']})" if "code" in data else "")):
                if "kind" not in data:
                    raise Invalid([Finding(("kind",), "This is required.")])
                model = (
                    LookupDefinition if data["kind"] == "lookup" else registry.kind(data["kind"]).definition
                )
                parsed.append(model.parse(data))
        except UserError as error:
            problems.append(str(error))
    counts = Counter((item.kind == "lookup", item.code) for item in parsed)
    problems += [
        f"The file has {n} objects with the code “{code}”." for (_, code), n in counts.items() if n > 1
    ]
    if problems:
        raise UserError("\n".join(problems))
    return [i for i in parsed if isinstance(i, LookupDefinition)], [
        i for i in parsed if isinstance(i, JobDefinition)
    ]


@contextmanager
def _naming(subject: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        prefix = f"{subject}: {error.check}" if isinstance(error, CheckFailed) else subject
        causes = error.findings if isinstance(error, Invalid) else [error]
        raise UserError("\n".join(f"{prefix}: {cause}" for cause in causes)) from None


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
    )
    objects = [definition.dump() for definition in (*lookups, *in_order(project, jobs))]
    return yaml_text(file.dump() | {"objects": objects})
