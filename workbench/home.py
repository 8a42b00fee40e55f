"""The folder that holds all of an installation's state."""

import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

FOLDERS = ("broker", "data", "scratch", "static", "uploads")
FORMAT = 1
"""Raised when a release writes what the one before would misread, and no migration says so."""
TOO_NEW = (
    "{what} was written by a newer release of Tagloom: {sign}. Nothing was changed. "
    "Upgrade Tagloom, or restore a backup that this release made."
)


def open_home(home: Path) -> str:
    """Makes what is missing, for this account alone, and returns the secret key."""
    try:
        format = _format_of(home)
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
            if format < FORMAT:
                (home / "format").write_text(f"{FORMAT}\n")
    except OSError as error:
        raise ImproperlyConfigured(f"TAGLOOM_HOME ({home}) cannot be used: {error.strerror}.") from None
    return key


def _format_of(home: Path) -> int:
    """Refuses one that this release would misread."""
    text = (home / "format").read_text(errors="replace").strip() if (home / "format").exists() else ""
    if text and not (text.isdecimal() and int(text) <= FORMAT):
        sign = f"its format is {text[:20]}, and this one's {FORMAT}"
        raise ImproperlyConfigured(TOO_NEW.format(what=f"TAGLOOM_HOME ({home})", sign=sign))
    return int(text or 0)
