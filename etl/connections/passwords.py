"""Passwords are stored encrypted, under a key that is derived from the site's secret."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from etl.connections.models import Connection
from workbench.engine.errors import UserError


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("tagloom.connections", "key", algorithm="sha256").digest()))


def seal(password: str) -> str:
    return _cipher().encrypt(password.encode()).decode()


def password_of(connection: Connection) -> str:
    try:
        return _cipher().decrypt(connection.sealed_password).decode()
    except InvalidToken:
        raise UserError(
            gettext(
                "The password of the connection {code} was saved under another secret key than this site "
                "has. A site administrator must enter it again, or bring that key back."
            ).format(code=connection.code)
        ) from None
