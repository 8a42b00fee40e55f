"""What administrators do with connections."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from etl.connections import passwords
from etl.connections.drivers import connect
from etl.connections.models import Connection, TableGrant
from scheduling.models import Job
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.models import Project, User
from workbench.projects.sealing import seal
from workbench.ui.budgets import preview_budget
from workbench.ui.words import in_english

ADDRESS = {"engine", "host", "port", "username", "verifies_tls"}
"""With another of these, the stored password would be sent somewhere else, or less safely."""
ORIGIN = {"engine", "host", "port", "database", "username", "zone"}


@transaction.atomic
def save(user: User, connection: Connection, password: str, **values: Any) -> Connection:
    """With no password, a stored one stays."""
    access.require_administrator(user)
    changed = {key for key, value in values.items() if getattr(connection, key) != value}
    if Connection.objects.filter(code=values.get("code")).exclude(pk=connection.pk).exists():
        raise Invalid([Finding(("code",), gettext("Another connection has this code."))])
    if connection.pk and changed & ADDRESS and not password and passwords.password_of(connection):
        raise Invalid(
            [Finding(("password",), gettext("Enter it again, since the server or the account has changed."))]
        )
    if password or not connection.pk:
        connection.sealed_password = seal(password)
    if changed & ORIGIN:
        connection.moved_at = timezone.now()
    what = ", ".join(sorted(changed | ({"password"} if password else set()))) or "nothing"
    action = f"Changed {what} of" if connection.pk else "Made"
    vars(connection).update(values)
    connection.save()
    audit.record(user, None, f"{action} the connection {connection.code}")
    return connection


def test(user: User, connection: Connection) -> str:
    access.require_administrator(user)
    with connect(connection, preview_budget()) as session:
        return gettext("Connected to {version}.").format(version=session.version())


def users_of(connection: Connection) -> list[Job]:
    jobs = Job.objects.filter(kind_name__in=("sync", "delivery"), published__isnull=False)
    return [
        job
        for job in jobs.select_related("published", "project")
        if job.shown.data.get("table", {}).get("connection") == connection.code
    ]


@transaction.atomic
def delete(user: User, connection: Connection) -> None:
    access.require_administrator(user)
    if jobs := users_of(connection):
        raise UserError(
            gettext("It is used by {names}. Change or delete that first.").format(
                names=", ".join(map(str, jobs))
            )
        )
    audit.record(user, None, f"Deleted the connection {connection.code}")
    connection.delete()


@transaction.atomic
def grant(
    user: User, connection: Connection, project: Project, right: str, schema: str, tables: Sequence[str] = ()
) -> None:
    access.require_administrator(user)
    if right != TableGrant.Right.READ and not connection.writable:
        raise Invalid(
            [Finding(("right",), gettext("This connection is read-only. Edit it, and allow deliveries."))]
        )
    if right == TableGrant.Right.CREATE:
        tables = [""]
    if not tables:
        raise Invalid([Finding(("tables",), gettext("Tick at least one table."))])
    for table in tables:
        given, is_new = connection.grants.get_or_create(
            project=project.home, right=right, schema=schema, table=table
        )
        if is_new:
            audit.record(user, project.home, f"Granted {_in_words(given)}")


@transaction.atomic
def revoke(user: User, given: TableGrant) -> None:
    access.require_administrator(user)
    audit.record(user, given.project, f"Revoked {_in_words(given)}")
    given.delete()


@in_english()
def _in_words(given: TableGrant) -> str:
    return f"the right to {given.get_right_display().lower()} {given.connection.code}:{given}"
