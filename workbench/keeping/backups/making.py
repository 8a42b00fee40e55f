"""A backup is the database of one moment, and the files that it then listed."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from workbench.catalog import files
from workbench.catalog.models import StoredFile, Upload
from workbench.engine.disk import disk_errors
from workbench.engine.errors import UserError
from workbench.home import FORMAT
from workbench.keeping import counters
from workbench.keeping.backups import archive, tables
from workbench.keeping.models import Installation
from workbench.projects import audit
from workbench.projects.accounts import site_administrator


@dataclass(frozen=True)
class Made:
    files: int
    damaged: list[str]


def back_up(target: Path, despite_damage: bool = False) -> Made:
    _check(target)
    with (
        disk_errors(f"{target} could not be written"),
        # The lease comes first, so that no file of that moment can go before it is copied.
        files.lease("A backup"),
        TemporaryDirectory(dir=settings.SCRATCH_ROOT) as folder,
        archive.writing(target) as out,
    ):
        with tables.one_moment():
            out.add_text(archive.MANIFEST, json.dumps(_manifest()))
            tables.dump(apps, Path(folder))
            stored = dict(StoredFile.objects.order_by("pk").values_list("name", "checksum"))
            waiting = Upload.objects.exclude(state=Upload.State.LOADED)
            uploaded = [path for upload in waiting for path in upload.paths]
        out.add_text(archive.KEY, settings.SECRET_KEY)
        for path in sorted(Path(folder).iterdir()):
            out.add_file(f"tables/{path.name}", path)
        for path in uploaded:
            with suppress(FileNotFoundError):  # It has been loaded or discarded since.
                out.add_file(f"uploads/{path.name}", path)
        damaged = [name for name, checksum in stored.items() if not _copy(out, name, checksum)]
        if damaged and not despite_damage:
            raise UserError(
                f"No backup was made: of the stored files, {len(damaged):,} are missing or damaged, such as "
                f"{damaged[0]}. `tagloom verify` says whose they are. --despite-damage saves all the rest."
            )
    audit.record(site_administrator(), None, f"Made the backup {target.name}")
    return Made(len(stored), damaged)


def _check(target: Path) -> None:
    if target.exists() and not target.is_file():
        raise UserError(f"{target} is not a plain file. Name one, such as tagloom-backup.tar.")
    if target.resolve().is_relative_to(settings.HOME):
        raise UserError(f"{target} is inside TAGLOOM_HOME, and would be lost with it. Choose another place.")
    # With the wrong TAGLOOM_HOME, a new and empty home would take the place of a good backup.
    if target.exists() and _maker_of(target) not in (None, Installation.objects.get().key.hex):
        raise UserError(
            f"{target} is a backup of another installation than the one in TAGLOOM_HOME ({settings.HOME}). "
            "Nothing was changed. Check that setting, or choose another name."
        )


def _maker_of(backup: Path) -> str | None:
    with suppress(UserError):
        return archive.manifest_of(backup).get("installation")
    return None


def _manifest() -> dict[str, object]:
    return {
        "format": FORMAT,
        "installation": Installation.objects.get().key.hex,
        "made_at": timezone.now().isoformat(),
        "migrations": sorted(MigrationRecorder(connection).applied_migrations()),
        "counters": counters.read(),
    }


def _copy(out: archive.Writer, name: str, checksum: str) -> bool:
    try:
        found = out.add_file(f"data/{name}", settings.DATA_ROOT / name)
    except FileNotFoundError:
        return False
    return checksum in ("", found)
