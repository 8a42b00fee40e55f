"""Brings the database up to date on first use, and after an upgrade."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from workbench.catalog.models import StoredFile
from workbench.engine.errors import UserError
from workbench.keeping import counters, formats


def migrate() -> None:
    """Every process of an installation shares its home, so one migrates while the others wait."""
    _connect()
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        formats.refuse_newer(executor.loader)
        has_files = any(settings.DATA_ROOT.iterdir())
        if has_files and not executor.loader.applied_migrations:
            raise UserError(
                f"TAGLOOM_HOME ({settings.HOME}) holds data, but the database is empty. "
                "Set TAGLOOM_DATABASE_URL as it was when that data was written. "
                "To move to another database, use backup and restore."
            )
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            with counters.kept():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        formats.record()
    if connection.vendor == "postgresql" and _belongs_to_another_home():
        raise UserError(
            f"The database lists stored files, but TAGLOOM_HOME ({settings.HOME}) has none. "
            "Every process that uses this database needs the same home."
        )


def refuse_newer() -> None:
    _connect()
    formats.refuse_newer(MigrationExecutor(connection).loader)


def _connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        setting = "TAGLOOM_DATABASE_URL" if connection.vendor == "postgresql" else "TAGLOOM_HOME"
        raise UserError(f"{setting}: the database cannot be opened. {str(error).splitlines()[0]}") from None


def _belongs_to_another_home() -> bool:
    # In this order, since a file is written before it is listed.
    return StoredFile.objects.exists() and not any(settings.DATA_ROOT.iterdir())
