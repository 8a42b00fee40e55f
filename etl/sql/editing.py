"""What the editor of a SQL node, template, function or resource is told."""

from typing import Any

from etl.sql import templates
from etl.sql.definition import SqlDefinition, TemplateDefinition
from scheduling import submission
from scheduling.drawn.drawing import exact
from scheduling.functions import offering
from scheduling.models import Job
from scheduling.passing import senders
from workbench.catalog import discovery
from workbench.engine.errors import Invalid
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


def config_of(user: User, job: Job) -> dict[str, Any]:
    definition, project = job.latest.definition, job.project
    resources = project.jobs.filter(kind_name="resource", published__isnull=False).exclude(pk=job.pk)
    return {
        "url": job.get_absolute_url(),
        "mode": "edit",
        "stamp": job.stamp,
        "document": {"header": exact(definition.dump()), "nodes": [], "notes": []},
        "tables": discovery.for_completion(user, project),
        "functions": offering.for_completion(user, project),
        "resources": list(access.restrict(resources, user, Action.VIEW).values("code", "description")),
    } | state_of(user, job, definition)


def state_of(user: User, job: Job, definition: Any) -> dict[str, Any]:
    """The findings are those that publishing would give."""
    definition = job.pin(definition, user)
    status: dict[str, Any] = {"sql": definition.sql}
    if isinstance(definition, TemplateDefinition):
        definition = templates.numbered(job, definition)
        status["version"] = definition.version
    elif isinstance(definition, SqlDefinition):
        status |= {
            "sql": definition.written,
            "defaults": definition.values,
            "update": templates.update_for(definition),
            "offered": _offered(user, job, definition),
        }
    try:
        warnings = submission.run_checks(user, job, definition).warnings
        findings = [vars(finding) | {"warning": True} for _, finding in warnings]
    except Invalid as invalid:
        findings = [vars(finding) for finding in invalid.findings]
    return {"status": status | {"findings": findings}, "parameters": job.kind.parameters(definition)}


def _offered(user: User, job: Job, definition: SqlDefinition) -> list[tuple[str, str]]:
    """The cross-node parameters that it could use, each with the name of its sender."""
    awaited = [use.reference for use in job.kind.awaited(definition)]
    return [
        (name, sender.name)
        for name, jobs in senders.offered(job, awaited, definition.depends).items()
        for sender in jobs
        if access.can(user, Action.VIEW, sender)
    ]
