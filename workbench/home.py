"""The folder that holds all of an installation's state."""

import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

FOLDERS = ("broker", "data", "scratch", "static", "uploads")


def open_home(home: Path) -> str:
    """Makes what is missing, for this account alone, and returns the secret key."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in FOLDERS:
            (home / name).mkdir(mode=0o700, exist_ok=True)
        with FileLock(home / "secret_key.lock"):
            # SQLite would make the database readable by all, and gives its journals the same mode.
            for private in (home / "secret_key", home / "tagloom.sqlite3"):
                if not private.exists():
                    private.touch(mode=0o600)
            if not (key := (home / "secret_key").read_text().strip()):
                (home / "secret_key").write_text(key := secrets.token_urlsafe(50))
    except OSError as error:
        raise ImproperlyConfigured(f"TAGLOOM_HOME ({home}) cannot be used: {error.strerror}.") from None
    return key
