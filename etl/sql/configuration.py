"""A SQL node's lines of the Configuration Check."""

from collections.abc import Iterator

from etl.sql.assembly import MAX_RESOURCES
from etl.sql.definition import SqlDefinition
from etl.sql.templates import current_version, find_template, versions_of
from scheduling.submission.report import Line, Verdict
from workbench.engine.errors import Finding, UserError
from workbench.projects.models import Project

_TEMPLATE = "Code template version"


def lines(project: Project, definition: SqlDefinition) -> Iterator[Line]:
    assembly = definition.assembly
    count, findings = len(assembly.resources), [definition.finding(str(f), f.span) for f in assembly.faults]
    if count > MAX_RESOURCES:
        message = f"A node references at most {MAX_RESOURCES} resources; this has {count:,}. Merge some."
        findings = [Finding(("sql",), message)]
    yield Line(["Referenced resources", f"{count:,} of {MAX_RESOURCES}"], findings)
    if definition.template:
        yield _template(project, definition.template.code, definition.template.version)


def _template(project: Project, code: str, version: int) -> Line:
    found = f"Version {version} of {code}"
    try:
        template = find_template(project, code)
    except UserError as error:
        return Line([_TEMPLATE, found], [Finding(("template", "code"), str(error))])
    current, known, place = current_version(template), versions_of(template), ("template", "version")
    if version not in known:
        message = f"{template} has no version {version}. It has {', '.join(map(str, sorted(known)))}."
        return Line([_TEMPLATE, found], [Finding(place, message)])
    message = (
        f"The version of {template} has changed from {version} to {current}. To update the node, "
        f"choose “Update to version {current}” in its editor, or write version: {current}."
    )
    return Line([_TEMPLATE, found], [Finding(place, message)] * (version != current), Verdict.WARNING)
