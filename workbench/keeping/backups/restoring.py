"""Brings a backup into an empty home. All of it is unpacked and checked before anything changes."""

import shutil
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from filelock import FileLock

from scheduling.alerts import pulses
from scheduling.attempts import Attempt
from scheduling.models import Run
from workbench import installation
from workbench.catalog.models import Export, Lease, Upload
from workbench.engine.disk import disk_errors, sync
from workbench.engine.errors import UserError
from workbench.keeping import counters, formats
from workbench.keeping.backups import archive, tables
from workbench.projects import audit
from workbench.projects.accounts import site_administrator
from workbench.projects.models import Project, User

_SERVICES: tuple[pulses.Source, ...] = ("beat", "worker")


def restore(source: Path) -> datetime:
    """Returns when the backup was made."""
    manifest = archive.manifest_of(source)
    with FileLock(settings.HOME / "restore.lock"), TemporaryDirectory(dir=settings.SCRATCH_ROOT) as scratch:
        _require_empty()
        loader, folder = MigrationLoader(connection), Path(scratch)
        if isinstance(format := manifest.get("format"), int):
            formats.check_known(str(source), format, [], loader)
        with disk_errors("The backup could not be unpacked, and nothing was changed"):
            archive.unpack(source, folder)
        migrations = {(app, name) for app, name in manifest["migrations"]}
        formats.check_known(str(source), manifest["format"], migrations, loader)
        _require_no_files(but=folder / "data")
        _install(
            folder, migrations, manifest["counters"], is_older=migrations != set(loader.applied_migrations)
        )
    made_at = datetime.fromisoformat(manifest["made_at"])
    audit.record(site_administrator(), None, f"Restored the backup of {made_at:%Y-%m-%d %H:%M} UTC")
    return made_at


def _require_empty() -> None:
    """Any command may have made the first administrator, who has no password yet."""
    people = User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX, last_login=None)
    if Project._base_manager.exists() or people.exists() or User.objects.count() > 1:
        raise _not_empty("its database has projects or users")
    if any((age := pulses.age(each)) is not None and age < 5 * pulses.INTERVAL_SECONDS for each in _SERVICES):
        raise UserError("Tagloom is running in this home. Stop it, wait ten seconds, and restore then.")


def _require_no_files(but: Path) -> None:
    """A restore of the same backup that was killed may have left some."""
    if any(not (but / path.name).exists() for path in settings.DATA_ROOT.iterdir()):
        raise _not_empty("it has data files")
    embedded = settings.HOME / "tagloom.sqlite3"
    if connection.vendor != "sqlite" and embedded.exists() and embedded.stat().st_size:
        raise _not_empty("it has a SQLite database")


def _not_empty(why: str) -> UserError:
    return UserError(
        f"TAGLOOM_HOME ({settings.HOME}) is not empty: {why}. Nothing was changed. "
        "A backup is restored only into a new home, with a new database."
    )


def _install(
    folder: Path, migrations: set[formats.Migration], last_ids: dict[str, int], is_older: bool
) -> None:
    placed, old_key = list[Path](), settings.SECRET_KEY
    try:
        then = _tables_as_of(migrations) if is_older else apps
        with disk_errors("The backup could not be restored, and nothing was changed"):
            for name, root in (("data", settings.DATA_ROOT), ("uploads", settings.UPLOAD_ROOT)):
                for path in list(folder.glob(f"{name}/*")):
                    placed.append(root / path.name)
                    shutil.move(path, placed[-1])
                sync(root)
            _use_key((folder / archive.KEY).read_text())
        # Until this commits, the home counts as empty, even if the process is killed.
        with transaction.atomic():
            tables.load(then, folder / "tables")
            counters.advance(last_ids)
            if not is_older:
                _pick_up()
    except BaseException:
        _take_back(placed, old_key)
        raise
    finally:
        ContentType.objects.clear_cache()
    if is_older:
        try:
            installation.migrate()
            _pick_up()
        except BaseException:
            tables.drop(then)
            tables.drop(apps)
            _take_back(placed, old_key)
            raise


def _tables_as_of(migrations: set[formats.Migration]) -> Apps:
    tables.drop(apps)
    nodes = (executor := MigrationExecutor(connection)).loader.graph.node_map
    # Only the last ones: Django takes a target that it has already passed as an order to go back.
    last = [each for each in migrations if not any(child.key in migrations for child in nodes[each].children)]
    return executor.migrate(sorted(last)).apps


def _take_back(placed: list[Path], key: str) -> None:
    for path in placed:
        path.unlink(missing_ok=True)
    _use_key(key)


def _use_key(key: str) -> None:
    (new := settings.HOME / "secret_key.new").touch(0o600)
    new.write_text(key)
    sync(new)
    new.replace(settings.HOME / "secret_key")
    sync(settings.HOME)
    settings.SECRET_KEY = key


@transaction.atomic
def _pick_up() -> None:
    """What was under way has no worker here, and its messages stayed with the old broker."""
    formats.record()
    formats.pair()
    Lease.objects.all().delete()
    Export.objects.all().delete()
    for upload in Upload.objects.exclude(state=Upload.State.LOADED):
        if not all(path.exists() for path in upload.paths):
            upload.delete()
    unfinished = Run.objects.filter(state__in=Run.OPEN)
    unfinished.update(foreground=False, heartbeat_at=timezone.now())
    unfinished.filter(state=Run.State.QUEUED).update(sent_at=None)
    for attempt in map(Attempt, unfinished.filter(state=Run.State.RUNNING, delegated=False)):
        attempt.log(
            f"Attempt {attempt.run.attempt} was under way at the backup. The run will be tried again."
        )
        attempt.live.update(state=Run.State.QUEUED, sent_at=None)
        attempt.heed_pause()
