from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.sql import configuration, dating, rights, templates
from etl.sql.assembly import MAX_RESOURCES, includes_in
from etl.sql.code import ScriptCode
from etl.sql.definition import SqlDefinition
from etl.sql.mentions import Mentions
from etl.sql.parsing import parse_script
from etl.sql.resolution import Resolved, resolve
from etl.sql.running import ScriptRun
from etl.sql.statements import Create
from scheduling.admitting import admit_to_targets
from scheduling.code import Code
from scheduling.context import RunContext
from scheduling.functions import calling
from scheduling.kinds import DatedInput, JobKind, Part, Result, Sources, Use
from scheduling.models import Job
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission
from scheduling.workflows.nodes import Registration
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.engine.language.tokens import macros_in_force
from workbench.engine.lineage import Flow, trace
from workbench.engine.withholding import fields_needed
from workbench.projects.models import Project


class SqlKind(JobKind[SqlDefinition]):
    name = "sql"
    label = _("SQL node")
    icon = "sql"
    definition = SqlDefinition
    list_view = "sql_nodes"
    page_view = "sql"
    edit_view = "sql_edit"

    def begin(self, header: dict[str, Any], project: Project, asked: Mapping[str, Any]) -> SqlDefinition:
        made = templates.first_keys(project, asked["template"]) if "template" in asked else {}
        return SqlDefinition.parse(header | made)

    def inputs(self, definition: SqlDefinition) -> list[Use]:
        """What it updates is among them: an update reads the stored rows, and keeps their structure."""
        return Mentions(definition).inputs

    def awaited(self, definition: SqlDefinition) -> list[Use]:
        return Mentions(definition).awaited

    def outputs(self, definition: SqlDefinition) -> list[Use]:
        return Mentions(definition).outputs

    def targets(self, definition: SqlDefinition) -> list[Use]:
        return Mentions(definition).targets

    def makes(self, definition: SqlDefinition) -> list[Use]:
        return Mentions(definition).created

    def parts(self, definition: SqlDefinition) -> list[Part]:
        template = definition.template
        resources = [
            pin.definition.sql for pin in definition.pins.values() if pin.job.kind_name == "resource"
        ]
        texts = [definition.written, *resources[:MAX_RESOURCES]]
        return [
            *([Part("template", template.code, template.version)] if template else []),
            *(Part("resource", each.code) for text in texts for each in includes_in(text)),
            *(part for text in texts for part in calling.parts_in(text)),
        ]

    def configuration(self, subject: Submission) -> list[Line]:
        return list(configuration.lines(subject.job.project, _definition_of(subject)))

    def code(self, definition: SqlDefinition) -> list[Code]:
        return [ScriptCode(("sql",), definition.script, definition)]

    def check(self, definition: SqlDefinition, project: Project, sources: Sources) -> list[Finding]:
        if unmet := Report([], configuration.lines(project, definition)).blocking:
            return unmet
        resolved, findings = resolve(definition, project, sources)
        blamed = {finding.span for finding in findings}
        unassigned = (finding for code in self.code(definition) for finding in code.unassigned().values())
        findings += [finding for finding in unassigned if finding.span not in blamed]
        for statement, table in _creations(resolved):
            if statement.if_exists == "refuse" and table.pk:
                if not table.links.filter(
                    job__project=project, job__code=definition.code, writes=True
                ).exists():
                    message = gettext(
                        "{table} exists already. Add IF NOT EXISTS, or choose another code."
                    ).format(table=table)
                    findings.append(definition.finding(message, statement.table.span))
                elif _differs(statement, table):
                    message = gettext(
                        "{table} exists already, with other fields. Choose another code."
                    ).format(table=table)
                    findings.append(definition.finding(message, statement.table.span))
        return sorted(findings, key=lambda finding: finding.span or ())

    def check_rights(self, subject: Submission) -> list[Finding]:
        return list(rights.lacking(subject, _definition_of(subject)))

    def declare(self, definition: SqlDefinition, project: Project, sources: Sources) -> list[Declaration]:
        creations = _creations(resolve(definition, project, sources)[0])
        own = {table.code: table for statement, table in creations if statement.renews}
        return [
            Declaration(code, code, "", own[code].fields, partition_by=own[code].partition_by) for code in own
        ]

    def install(self, subject: Submission) -> list[str]:
        job, notes = subject.job, admit_to_targets(subject)
        for statement, table in _creations(resolve(_definition_of(subject), job.project, subject.sources)[0]):
            if table.pk and _differs(statement, table):
                notes.append(
                    gettext(
                        "{table} exists already with other fields, which CREATE TABLE does not change."
                    ).format(table=table)
                )
            elif not statement.renews and not job.project.datasets.filter(code=table.code).exists():
                notes.append(Registration(table, {}).carry_out(job))
        return notes

    def lineage(self, definition: SqlDefinition, project: Project, sources: Sources) -> Iterable[Flow]:
        for each in resolve(definition, project, sources)[0]:
            if each.target and each.relation:
                yield from trace([(str(each.target), each.relation)], each.scans.items())

    def fields_read(
        self, definition: SqlDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        resolved, _ = resolve(definition, project, sources)
        plans = [each.relation.plan for each in resolved if each.relation]
        needed = fields_needed(plans, (scan for each in resolved for scan in each.scans.items()))
        return {reference: needed[str(table)] for reference, table in sources.items() if str(table) in needed}

    def run(self, definition: SqlDefinition, context: RunContext) -> Sequence[Result]:
        return ScriptRun(definition, context).results()

    def expandable(self, definition: SqlDefinition) -> object:
        return [text for text, _ in macros_in_force(definition.script)]

    def dated_inputs(self, definition: SqlDefinition, day: date) -> list[DatedInput]:
        return list(dating.dated_inputs(definition, day))

    def bind(self, definition: SqlDefinition, job: Job) -> SqlDefinition:
        """A script that cannot be read names no tables, which is no reason to blame its parameters."""
        if job.published and job.published.receives and parse_script(definition.script).faults:
            return definition.receiving(job.published.receives)
        return super().bind(definition, job)

    def passes(self, definition: SqlDefinition) -> dict[str, str]:
        return definition.defaults

    def declared(self, definition: SqlDefinition) -> dict[str, str]:
        return definition.values


def _definition_of(subject: Submission) -> SqlDefinition:
    assert isinstance(subject.definition, SqlDefinition)
    return subject.definition


def _creations(resolved: Sequence[Resolved]) -> Iterator[tuple[Create, Dataset]]:
    return (
        (each.statement, each.target)
        for each in resolved
        if isinstance(each.statement, Create) and each.target
    )


def _differs(statement: Create, table: Dataset) -> bool:
    partitions = [name.text.casefold() for name in statement.partition_by]
    same_partitions = partitions == [name.casefold() for name in table.partition_by]
    return not same_partitions or statement.fields not in ((), table.fields)
