from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.definitions import JobDefinition
from scheduling.functions import calling, rights
from scheduling.functions.definition import KIND, FunctionDefinition
from scheduling.kinds import Part, Sources
from scheduling.models import Job
from scheduling.parts import PartKind
from workbench.engine.errors import Finding, Invalid
from workbench.projects.models import Project

MAX_DEPTH = 10


class FunctionKind(PartKind[FunctionDefinition]):
    name = KIND
    label = _("Function")
    icon = "math-function"
    definition = FunctionDefinition
    list_view = "sql_functions"
    page_view = "sql_function"
    edit_view = "sql_function_edit"

    def begin(self, header: dict[str, Any], project: Project, asked: Mapping[str, Any]) -> FunctionDefinition:
        """Its code cannot be changed later."""
        if findings := list(_names(definition := super().begin(header, project, asked))):
            raise Invalid(findings)
        return definition

    def parts(self, definition: FunctionDefinition) -> list[Part]:
        return calling.parts_in(definition.sql)

    def heeded(self, job: Job) -> list[Job]:
        """Not one that has lost its grant."""
        return [each for each in job.used_by() if not rights.lacking(job, each.project, [each.owner])]

    def check(self, definition: FunctionDefinition, project: Project, sources: Sources) -> list[Finding]:
        from workbench.engine.language.inlining import check_function

        if findings := [*_names(definition), *_nesting(definition, f"{project.code}.{definition.code}")]:
            return findings
        try:
            check_function(definition.function)
        except Invalid as invalid:
            return [finding.under("sql") for finding in invalid.findings]
        return []


def _names(definition: FunctionDefinition) -> Iterator[Finding]:
    from workbench.engine.language.inlining import is_taken

    if is_taken(definition.code):
        yield Finding(
            ("code",),
            gettext("“{code}” is a function or a word of SQL. Choose another code.").format(
                code=definition.code
            ),
        )
    folded = [name.casefold() for name in definition.parameters]
    for at, name in enumerate(definition.parameters):
        if not name.isidentifier():
            message = gettext(
                "“{name}” cannot name a parameter. Use letters, digits and underscores."
            ).format(name=name)
            yield Finding(("parameters", at), message)
        elif name.casefold() in folded[:at]:
            yield Finding(
                ("parameters", at), gettext("The parameter “{name}” is there twice.").format(name=name)
            )


def _nesting(definition: JobDefinition, own: str) -> Iterator[Finding]:
    called = set(definition.pins.values())
    for _level in range(MAX_DEPTH):
        if any(str(each.job) == own for each in called):
            yield Finding(("sql",), gettext("A function cannot call itself, directly or through others."))
            return
        called = {pin for each in called for pin in each.definition.pins.values()}
    if called:
        yield Finding(
            ("sql",),
            gettext("Functions call each other at most {max_depth} deep.").format(max_depth=MAX_DEPTH),
        )
