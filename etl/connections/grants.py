"""What a project may do in outside databases. A development twin has the grants of its project."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.connections.models import Connection, TableGrant
from etl.connections.tables import TableName
from scheduling.submission.needs import Need
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.ui.words import term

Right = TableGrant.Right
ADVICE = _("A site administrator grants that under Management Center › Connections.")


def grants_of(project: Project, *rights: Right) -> QuerySet[TableGrant]:
    return project.home.table_grants.filter(right__in=rights).select_related("connection")


def readable(project: Project, table: TableName) -> Connection:
    named = {"connection__code": table.connection, "schema": table.space, "table": table.name}
    if grant := grants_of(project, Right.READ).filter(**named).first():
        return grant.connection
    raise access.Forbidden(
        gettext("{code} has no grant to read {table}. {advice}").format(
            code=project.home.code, table=table, advice=ADVICE
        )
    )


def writable(project: Project, table: TableName) -> TableGrant:
    """The grant that lists the table, or else the one to create tables in its schema."""
    found = grants_of(project, Right.WRITE, Right.CREATE).filter(
        Q(table=table.name) | Q(table=""), connection__code=table.connection, schema=table.space
    )
    if (grant := found.order_by("-table").first()) is None:
        raise access.Forbidden(
            gettext("{code} has no grant to deliver to {table}. {advice}").format(
                code=project.home.code, table=table, advice=ADVICE
            )
        )
    if not grant.connection.writable:
        raise access.Forbidden(
            gettext(
                "The connection {connection} is read-only. A site administrator can allow deliveries."
            ).format(connection=table.connection)
        )
    return grant


def need(subject: Submission, table: TableName, action: Action) -> Need:
    """The grant is the project's, so a grant on the job alone does not let anyone use it."""
    job = subject.job
    line = Need(str(table), gettext("Database table"), term(action).title(), job, action)
    try:
        (readable if action is Action.READ else writable)(job.project, table)
        access.require_role(subject.user, job.project, Role.DEVELOPER)
    except UserError as error:
        line.findings.append(Finding(("table",), str(error)))
    return line
