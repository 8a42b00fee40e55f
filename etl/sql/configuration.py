"""A SQL node's lines of the Configuration Check."""

from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.sql.assembly import MAX_RESOURCES
from etl.sql.definition import SqlDefinition
from etl.sql.templates import current_version, find_template, versions_of
from scheduling.submission.report import Line, Verdict
from workbench.engine.errors import Finding, UserError
from workbench.projects.models import Project

_TEMPLATE = _("Code template version")


def lines(project: Project, definition: SqlDefinition) -> Iterator[Line]:
    assembly = definition.assembly
    count, findings = len(assembly.resources), [definition.finding(str(f), f.span) for f in assembly.faults]
    if count > MAX_RESOURCES:
        message = gettext(
            "A node references at most {max_resources} resources; this has {count:,}. Merge some."
        ).format(max_resources=MAX_RESOURCES, count=count)
        findings = [Finding(("sql",), message)]
    yield Line(
        [
            gettext("Referenced resources"),
            gettext("{count:,} of {max_resources}").format(count=count, max_resources=MAX_RESOURCES),
        ],
        findings,
    )
    if definition.template:
        yield _template(project, definition.template.code, definition.template.version)


def _template(project: Project, code: str, version: int) -> Line:
    found = gettext("Version {version} of {code}").format(version=version, code=code)
    try:
        template = find_template(project, code)
    except UserError as error:
        return Line([_TEMPLATE, found], [Finding(("template", "code"), str(error))])
    current, known, place = current_version(template), versions_of(template), ("template", "version")
    if version not in known:
        message = gettext("{template} has no version {version}. It has {names}.").format(
            template=template, version=version, names=", ".join(map(str, sorted(known)))
        )
        return Line([_TEMPLATE, found], [Finding(place, message)])
    message = gettext(
        "The version of {template} has changed from {version} to {current}. To update the node, choose "
        "“Update to version {current}” in its editor, or write version: {current}."
    ).format(template=template, version=version, current=current)
    return Line([_TEMPLATE, found], [Finding(place, message)] * (version != current), Verdict.WARNING)
