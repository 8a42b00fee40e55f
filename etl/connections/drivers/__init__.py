"""One module for each kind of database. They are slow to import, so only `connect` does."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from django.utils.translation import gettext

from etl.connections.models import Connection
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError

if TYPE_CHECKING:
    from etl.connections.drivers.base import Session


@contextmanager
def connect(connection: Connection, budget: Budget) -> Iterator["Session"]:
    """Whatever has not been committed by the end is rolled back."""
    driver: type[Session]
    if connection.engine == Connection.Engine.POSTGRESQL:
        from etl.connections.drivers.postgresql import PostgreSQL

        driver = PostgreSQL
    else:
        from etl.connections.drivers.mysql import MySQL

        driver = MySQL
    outcome = gettext("could not be reached")
    try:
        with closing(driver(connection, budget)) as session:
            outcome = ""
            yield session
    except driver.errors as error:
        budget.check()
        cause, is_lost = driver.explain(error)
        outcome = outcome or (gettext("was lost") if is_lost else gettext("answered with an error"))
        # The driver's own exception holds the password in its frames.
        raise UserError(
            gettext("The connection {code} {outcome}: {cause}.").format(
                code=connection.code, outcome=outcome, cause=cause.rstrip(".")
            )
        ) from None
