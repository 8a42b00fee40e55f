"""Every variable, with the value that it would have tonight."""

from django.utils.translation import gettext

from scheduling import parameters
from scheduling.submission import passing
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission
from scheduling.workflows.macro_picker import macros_on
from workbench.engine.errors import Finding, UserError
from workbench.engine.macros import Macros, is_parameter, macros_in


def check(subject: Submission) -> Report:
    job, definition = subject.job, subject.definition
    used = {macro[0]: macro[1] or "" for macro in macros_in(job.kind.expandable(definition))}
    crossing = list(passing.lines(subject))
    if not (used or crossing):
        return Report([], [], gettext("It has no variables."))
    declared, unset = job.kind.declared(definition), _unset(subject)
    macros = macros_on(job.project.yesterday(), job, definition, declared, subject.user)
    lines, site_wide = [], parameters.defaults()
    for text, name in used.items():
        if not is_parameter(name):
            lines.append(_line(text, gettext("Time macro"), macros))
        elif name in definition.receives and name not in declared:
            continue
        elif name in unset:
            lines.append(
                Line(
                    [
                        text,
                        gettext("Local"),
                        gettext("None") if unset[name] else gettext("Given by each run"),
                    ],
                    unset[name],
                )
            )
        elif name in macros.withheld:
            lines.append(Line([text, gettext("Global"), gettext("Restricted")]))
        elif name in declared or name in site_wide:
            lines.append(_line(text, gettext("Local") if name in declared else gettext("Global"), macros))
        else:
            lines.append(Line([text, gettext("Local"), gettext("Set in its nodes")]))
    return Report(
        [gettext("Parameter name"), gettext("Parameter type"), gettext("Actual value")], lines + crossing
    )


def _line(text: str, type: str, macros: Macros) -> Line:
    try:
        return Line([text, type, macros.expand(text)])
    except UserError as error:
        return Line([text, type, gettext("None")], [Finding((), str(error))])


def _unset(subject: Submission) -> dict[str, list[Finding]]:
    """The parameters that have no value, each with what is wrong with that, if anything."""
    advice = gettext("Give it one, or make the job manual.")
    unset = {
        name: [
            Finding(
                ("schedule",),
                gettext("A scheduled run has no value for ${{{name}}}. {advice}").format(
                    name=name, advice=advice
                ),
            )
        ]
        * bool(subject.definition.schedule)
        for name in subject.job.kind.parameters(subject.definition)
    }
    return unset | {name: [each] for code in subject.code for name, each in code.unassigned().items()}
