"""All that the definition names exists, and from a development twin, is published to production too."""

from collections.abc import Iterator
from functools import partial

from django.urls import reverse
from django.utils.translation import gettext

from scheduling.environments.guard import require_same_world
from scheduling.kinds import Use
from scheduling.models import Job
from scheduling.submission import spark
from scheduling.submission.report import Line, Remedy, Report, Verdict
from scheduling.submission.subject import Submission
from workbench.catalog import copying
from workbench.engine.errors import Finding, UserError


def check(subject: Submission) -> Report:
    job, missing = subject.job, {use.reference: finding for use, finding in subject.missing}
    used = job.kind.uses(subject.definition)
    lines = [_used(subject, use, missing.get(use.reference)) for use in used]
    if not any(line.findings for line in lines):
        lines += [_table(subject, use, missing.get(use.reference)) for use in subject.inputs]
        lines += _made(subject) if subject.code else []
    parts = (pin.job for pin in subject.definition.pins.values() if pin.job.kind.is_part)
    lines += [_part(subject, part) for part in parts]
    lines += _fields([each for each in subject.faults if subject.is_in_code(each)])
    if not (subject.faults or any(line.findings for line in lines)):
        lines += spark.lines(subject)
    if job.project.is_development and not any(line.findings for line in lines):
        lines = list(_in_production(subject, lines))
    more = tuple if any(line.findings for line in lines) else partial(_fields_read, subject)
    return Report(
        [gettext("Object name"), gettext("Object type")],
        _distinct(lines),
        gettext("It names no other object."),
        more=more,
    )


def _distinct(lines: list[Line]) -> list[Line]:
    return list({repr(line): line for line in lines}.values())


def _used(subject: Submission, use: Use, finding: Finding | None) -> Line:
    pinned = subject.definition.pins.get(use.reference)
    return Line(
        [subject.shown_name(use), pinned.job.kind.label if pinned else gettext("Job")],
        [finding] if finding else [],
    )


def _part(subject: Submission, part: Job) -> Line:
    """A change to a part reaches its users at once, so one of development would pass the release by."""
    cells = [f"{part.project.home.code}.{part.code}", part.kind.label]
    is_unreleased = part.project.is_development and part.project != subject.job.project
    cause = gettext("{part} is in development. Publish it under Releases, and call {cells}.").format(
        part=part, cells=cells[0]
    )
    return Line(cells, [Finding((), cause)] * is_unreleased)


def _table(subject: Submission, use: Use, finding: Finding | None) -> Line:
    name, project = subject.shown_name(use), subject.job.project
    if finding and project.is_development and copying.uncopied(project).filter(code=use.reference).exists():
        finding = use.finding(
            gettext("{name} is in production alone. Copy it to development.").format(name=name)
        )
        url = reverse("copy_tables", args=[project.code], query={"table": use.reference})
        return Line(
            [name, gettext("Physical table")], [finding], remedy=Remedy(gettext("Copy to development"), url)
        )
    if finding:
        return Line([name, gettext("Physical table")], [finding])
    table = subject.find_source(use.reference)
    cells = [
        name,
        gettext("Logical table") if table.view_of_id or table.per_date else gettext("Physical table"),
    ]
    declarers = Job.objects.filter(links__dataset=table, links__declares=True).select_related("published")
    for job in declarers if table.per_date else ():
        if table in job.kind.abandoned(job):
            return Line(
                cells,
                [
                    use.finding(
                        gettext("The {noun} {reference} is retired. Choose another.").format(
                            noun=job.kind.noun, reference=use.reference
                        )
                    )
                ],
            )
    try:
        if use.reference in subject.written:
            require_same_world(project, table)
    except UserError as error:
        return Line(cells, [use.finding(str(error))])
    return Line(cells)


def _made(subject: Submission) -> list[Line]:
    read = set(map(subject.shown_name, subject.inputs))
    made = map(subject.shown_name, subject.job.kind.makes(subject.definition))
    return [Line([name, gettext("Physical table, which it creates")]) for name in made if name not in read]


def _fields_read(subject: Submission) -> Iterator[Line]:
    read = subject.job.kind.fields_read(subject.definition, subject.job.project, subject.sources)
    for use in {use.reference: use for use in subject.inputs}.values():
        fields = (field.name for field in subject.sources[use.reference].fields)
        if names := [name for name in fields if name in read.get(use.reference, ())]:
            yield Line([f"{subject.shown_name(use)}: {', '.join(names)}", gettext("Field")])


def _fields(findings: list[Finding], severity: Verdict = Verdict.FAILED) -> list[Line]:
    return [Line([gettext("Fields and their types"), gettext("Field")], findings, severity)] * bool(findings)


def _in_production(subject: Submission, lines: list[Line]) -> Iterator[Line]:
    """SQL is held to this. Other kinds may be submitted ahead of what they read, and released with it."""
    job, severity = subject.job, Verdict.FAILED if subject.code else Verdict.WARNING
    there = job.project.home.jobs.filter(code=job.code, kind_name=job.kind_name).first()
    there = there or Job(project=job.project.home, code=job.code, kind_name=job.kind_name, owner=job.owner)
    released = Submission(subject.user, there, there.pin(subject.definition, subject.user))
    missing = {subject.shown_name(use): use for use, _ in released.missing}
    for line in lines:
        if use := missing.get(str(line.cells[0])):
            table = job.project.datasets.filter(code=use.reference).first()
            is_loaded = table and not table.links.filter(writes=True).exists()
            advice = (
                gettext("Load it there too.") if is_loaded else gettext("Publish it under Releases first.")
            )
            message = gettext("{name} is in development, but not yet in production. {advice}").format(
                name=line.cells[0], advice=advice
            )
            line = Line(line.cells, [use.finding(message)], severity)
        yield line
    faults = [
        Finding(
            each.place, gettext("{message} That is in production.").format(message=each.message), each.span
        )
        for each in released.faults
    ]
    yield from _fields(faults, severity)
