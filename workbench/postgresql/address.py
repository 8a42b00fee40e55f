from typing import Any

from django.core.exceptions import ImproperlyConfigured
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

# The keepalives end the wait for a server that has vanished.
OPTIONS = {"application_name": "tagloom", "connect_timeout": 10, "keepalives_idle": 30}


def database_at(url: str) -> dict[str, Any]:
    """An entry of `DATABASES`. No error quotes the address, which holds a password."""
    try:
        given = conninfo_to_dict(url) if url.startswith(("postgres://", "postgresql://")) else {}
    except (ProgrammingError, UnicodeError):
        given = {}
    if not given.get("dbname"):
        raise ImproperlyConfigured(
            "TAGLOOM_DATABASE_URL must be a PostgreSQL address, such as "
            "postgresql://user:password@localhost:5432/tagloom. Percent-encode the user and the password."
        )
    return {
        "ENGINE": "workbench.postgresql",
        "NAME": given.pop("dbname"),
        **{name.upper(): given.pop(name, "") for name in ("user", "password", "host", "port")},
        "OPTIONS": OPTIONS | given,
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
