"""Which tags and audiences a change reaches. This reads definitions, and no rows."""

from collections.abc import Iterable
from typing import Any

from scheduling.definitions import JobDefinition
from scheduling.lineage import readers_of
from scheduling.models import Job
from tags.entities.definition import EntityDefinition
from tags.tagging.definition import ListTag
from tags.tagging.references import population_of, takes_population
from workbench.projects.models import Project

FOLLOWED = ("dataset", "tag", "audience")
_NO_LOGIC = {*JobDefinition.model_fields, "category", "lookup", "status", "hold_back"}


def effect_view(project: Project, definition: JobDefinition) -> str:
    return "effect" if any(map(is_reported, reached(project, [definition]))) else ""


def is_reported(job: Job) -> bool:
    return job.kind_name in ("tag", "audience")


def reached(project: Project, definitions: Iterable[JobDefinition]) -> list[Job]:
    """The jobs whose logic changes, and then all that read them, as far as `FOLLOWED` kinds lead."""
    found = list(dict.fromkeys(job for each in definitions for job in changed_by(project, each)))
    for job in found:
        if job.kind_name in FOLLOWED:
            found += [reader for reader in readers_of(job.own_outputs()) if reader not in found]
    return found


def changed_by(project: Project, definition: JobDefinition) -> list[Job]:
    published = project.jobs.exclude(published=None)
    job = published.filter(code=definition.code, kind_name=definition.kind).first()
    if isinstance(definition, EntityDefinition):
        before = job.shown.definition if job else EntityDefinition(kind="entity", code=definition.type)
        of_type = published.filter(traits__entity_type__code=definition.type).order_by("-kind_name", "pk")
        return [each for each in of_type if _is_ruled_anew(each, before, definition)]
    if job is None or job.kind_name not in FOLLOWED:
        return []
    # A retired tag has no users, and gets no values.
    if "retired" in (job.shown.data.get("status"), getattr(definition, "status", "")):
        return []
    return [job] if differ_in_logic(job.shown.definition, definition) else []


def differ_in_logic(one: JobDefinition, other: JobDefinition) -> bool:
    """As text, since 1, 1.0 and true are equal in Python, and give values of different types."""
    return repr(_logic(one)) != repr(_logic(other))


def _is_ruled_anew(job: Job, before: EntityDefinition, after: EntityDefinition) -> bool:
    if job.kind_name == "audience":
        return _logic(before) != _logic(after)
    tag = job.shown.definition
    return takes_population(tag) and not isinstance(tag, ListTag) and population_of(tag) != after.population


def _logic(definition: JobDefinition) -> dict[str, Any]:
    logic = {key: value for key, value in definition.dump().items() if key not in _NO_LOGIC}
    for key in {"metrics", "fields"} & logic.keys():
        logic[key] = [{k: v for k, v in e.items() if k not in ("description", "lookup")} for e in logic[key]]
    return logic
