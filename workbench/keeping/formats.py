"""The database's half of the format version, and whether it and the home belong together."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.db.migrations.loader import MigrationLoader

from workbench.engine.errors import UserError
from workbench.home import FORMAT, TOO_NEW
from workbench.keeping.models import Installation

Migration = tuple[str, str]


def refuse_newer(loader: MigrationLoader) -> None:
    """Before any migration, so it counts on nothing but the one column."""
    format = 0
    if ("keeping", "0001_initial") in loader.applied_migrations:
        format = Installation.objects.values_list("format", flat=True).first() or 0
    check_known("The database", format, loader.applied_migrations, loader)


def check_known(what: str, format: int, migrations: Iterable[Migration], loader: MigrationLoader) -> None:
    if format > FORMAT:
        raise UserError(TOO_NEW.format(what=what, sign=f"its format is {format}, and this one's {FORMAT}"))
    if unknown := sorted(set(migrations) - loader.disk_migrations.keys()):
        raise UserError(TOO_NEW.format(what=what, sign=f"it has the migration {'.'.join(unknown[-1])}"))


def record() -> None:
    installation, _ = Installation.objects.get_or_create(id=1, defaults={"format": FORMAT})
    if installation.format < FORMAT:
        Installation.objects.update(format=FORMAT)
    if not is_paired() and not (_pairing().exists() and any(settings.DATA_ROOT.iterdir())):
        pair()


def pair() -> None:
    _pairing().write_text(Installation.objects.get().key.hex)


def is_paired() -> bool:
    """Otherwise, a file that this database does not list may well be another's."""
    installation = Installation.objects.first()
    return bool(installation and _pairing().exists() and _pairing().read_text() == installation.key.hex)


def _pairing() -> Path:
    return settings.HOME / "installation"
