"""What a script's writes take, beyond what the Permission Check asks of every job."""

from collections.abc import Iterator

from etl.sql.definition import SqlDefinition
from etl.sql.resolution import resolve
from etl.sql.statements import Create, Insert
from scheduling.submission.subject import Submission
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import check_keeper
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.models import Role


def lacking(subject: Submission, definition: SqlDefinition) -> Iterator[Finding]:
    resolved, _ = resolve(definition, subject.job.project, subject.sources)
    seen = set()
    for each in resolved:
        key = str(each.target), each.sources
        if each.target and isinstance(each.statement, Create | Insert) and key not in seen:
            seen.add(key)
            try:
                _require(subject, each.target, each.sources)
            except UserError as error:
                yield definition.finding(str(error), each.statement.table.span)


def _require(subject: Submission, table: Dataset, sources: frozenset[Dataset]) -> None:
    user, project = subject.user, subject.job.project
    if table.pk:
        check_keeper(subject.owner, table, sources)
    elif not project.datasets.filter(code=table.code).exists():
        access.require_role(user, project, Role.DEVELOPER)
