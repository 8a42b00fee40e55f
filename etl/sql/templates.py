"""The versions of a code template, and the nodes that are made from them."""

from typing import Any

from django.utils.translation import gettext

from etl.sql.definition import SqlDefinition, TemplateDefinition
from scheduling.models import Job
from scheduling.yaml_text import difference
from workbench.engine.errors import UserError
from workbench.projects.models import Project


def find_template(project: Project, code: str) -> Job:
    if found := project.jobs.filter(code=code, kind_name="template", published__isnull=False).first():
        return found
    raise UserError(gettext("There is no published template “{code}”.").format(code=code[:80]))


def first_keys(project: Project, code: str) -> dict[str, Any]:
    """Those of a new node that is made from it."""
    current = find_template(project, code).shown.definition
    return {"template": {"code": code, "version": current.version}, "parameters": values_for(current, {})}


def versions_of(template: Job) -> dict[int, TemplateDefinition]:
    definitions = (each.definition for each in template.revisions.order_by("-number"))
    return {each.version: each for each in definitions}


def current_version(template: Job) -> int:
    return template.shown.definition.version


def code_of(definition: TemplateDefinition) -> dict[str, Any]:
    """What its nodes depend on."""
    return {"parameters": definition.parameters, "sql": definition.sql}


def numbered(template: Job, definition: TemplateDefinition) -> TemplateDefinition:
    """With the version that has its code already, or else the next."""
    known = versions_of(template)
    same = (version for version, each in known.items() if code_of(each) == code_of(definition))
    return definition.model_copy(update={"version": next(same, max(known, default=0) + 1)})


def values_for(template: TemplateDefinition, given: dict[str, str | None]) -> dict[str, str | None]:
    """A node lists the parameters that have no default, so that its editor asks for them."""
    return {name: None for name, default in template.parameters.items() if default is None} | given


def update_for(definition: SqlDefinition) -> dict[str, Any] | None:
    """What would change, if its template's version is no longer the node's."""
    if not (definition.template and definition.pattern):
        return None
    template = definition.pins[definition.template.code].job
    current = template.shown.definition
    if current.version == definition.template.version:
        return None
    return {
        "version": current.version,
        "parameters": values_for(current, definition.parameters),
        "lines": difference(code_of(definition.pattern), code_of(current)),
    }
