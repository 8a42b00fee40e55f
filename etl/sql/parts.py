"""Resources and code templates. Their tables and fields are checked in the nodes that use them."""

from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.sql.assembly import includes_in, without_includes
from etl.sql.definition import ResourceDefinition, SqlDefinition, TemplateDefinition
from etl.sql.parsing import parse_script
from etl.sql.templates import code_of, current_version, versions_of
from scheduling import parameters
from scheduling.kinds import Sources
from scheduling.models import Job
from scheduling.parts import PartKind
from workbench.engine.errors import Finding
from workbench.engine.language.tokens import macros_in_force
from workbench.projects.models import Project


class ResourceKind(PartKind[ResourceDefinition]):
    name = "resource"
    label = _("Resource")
    icon = "file-code"
    definition = ResourceDefinition
    list_view = "sql_resources"
    page_view = "sql_resource"
    edit_view = "sql_resource_edit"

    def expandable(self, definition: ResourceDefinition) -> object:
        return [text for text, _ in macros_in_force(definition.sql)]

    def parameters_reached(self, definition: ResourceDefinition, job: Job) -> set[str]:
        node = Job(project=job.project, kind_name="sql")
        included = node.kind.global_parameters(node.pin_revisions(_alone(definition)))
        return {*included, *super().parameters_reached(definition, job)}

    def check(self, definition: ResourceDefinition, project: Project, sources: Sources) -> list[Finding]:
        alone = _alone(definition)
        own = (each for each in includes_in(definition.sql) if each.code == definition.code)
        return [
            *_faults(alone),
            *(alone.finding(gettext("A resource cannot include itself."), each.span) for each in own),
        ]


class TemplateKind(PartKind[TemplateDefinition]):
    name = "template"
    label = _("Code template")
    icon = "template"
    definition = TemplateDefinition
    list_view = "sql_templates"
    page_view = "sql_template"
    edit_view = "sql_template_edit"

    def earlier(self, job: Job) -> list[TemplateDefinition]:
        versions = sorted(versions_of(job).items())
        return [definition for version, definition in versions if version != current_version(job)]

    def parameters_reached(self, definition: TemplateDefinition, job: Job) -> set[str]:
        """Its nodes stay on their versions."""
        return set()

    def check(self, definition: TemplateDefinition, project: Project, sources: Sources) -> list[Finding]:
        alone, first = _alone(definition), dict(reversed(macros_in_force(definition.sql)))
        findings = list(_faults(alone))
        for name in parameters.unset_in(list(first), dict.fromkeys(definition.parameters, "")):
            findings.append(
                alone.finding(
                    gettext("Add ${{{name}}} to the template's parameters.").format(name=name),
                    first[f"${{{name}}}"],
                )
            )
        job = project.jobs.filter(code=definition.code, kind_name=self.name).first()
        known = versions_of(job) if job else {}
        if code_of(known.get(definition.version, definition)) != code_of(definition):
            message = gettext(
                "Version {version} is published with other code. Write version: {next}."
            ).format(version=definition.version, next=max(known) + 1)
            findings.append(Finding(("version",), message))
        return findings


def _alone(definition: ResourceDefinition | TemplateDefinition) -> SqlDefinition:
    return SqlDefinition(kind="sql", code=definition.code, sql=definition.sql)


def _faults(alone: SqlDefinition) -> Iterator[Finding]:
    for fault in parse_script(without_includes(alone.sql)).faults:
        yield alone.finding(str(fault), fault.span)
