"""A connection's password, which is stored encrypted."""

from django.utils.translation import gettext

from etl.connections.models import Connection
from workbench.engine.errors import UserError
from workbench.projects.sealing import unseal


def password_of(connection: Connection) -> str:
    if (password := unseal(connection.sealed_password)) is None:
        raise UserError(
            gettext(
                "The password of the connection {code} was saved under another secret key than this site "
                "has. A site administrator must enter it again, or bring that key back."
            ).format(code=connection.code)
        )
    return password
