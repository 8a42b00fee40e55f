import json
import stat
import tarfile
import threading

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from scheduling.attempts import Attempt
from scheduling.environments.twins import add_development
from scheduling.models import Run
from tests.workshop import DAY, ORDERS
from workbench.catalog import files
from workbench.catalog.models import StoredFile, Version
from workbench.engine.errors import UserError
from workbench.keeping import formats, verifying
from workbench.keeping.backups import archive, making, restoring, tables
from workbench.projects import access
from workbench.projects.models import Project, User

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def backup(shop, administrator, tmp_path):
    formats.record()
    shop.build()
    return tmp_path / "backup.tar"


@pytest.fixture
def new_home(settings, tmp_path):
    def move():
        call_command("flush", interactive=False, verbosity=0)
        settings.HOME, settings.SECRET_KEY = tmp_path / "new", "another key"
        settings.DATA_ROOT, settings.PULSE_ROOT = settings.HOME / "data", settings.HOME / "pulses"
        settings.DATA_ROOT.mkdir(parents=True)

    return move


def test_a_restore_at_another_path_gives_every_row_file_grant_and_key_back(
    shop, backup, new_home, visitor, settings, everything
):
    access.grant(shop.user, shop.dataset("orders"), visitor, access.Action.READ)
    add_development(shop.user, shop.project, with_rows=True)
    deleted = User.objects.create_user("gone").pk
    User.objects.filter(pk=deleted).delete()
    before, key = everything(), settings.SECRET_KEY
    making.back_up(backup)
    new_home()

    restoring.restore(backup)

    assert everything() == before
    assert shop.rows("spend", DAY) == [(1, 7), (2, 11)]
    assert access.can(visitor, access.Action.READ, shop.dataset("orders"))
    assert (settings.HOME / "secret_key").read_text() == settings.SECRET_KEY == key
    assert [stat.S_IMODE(each.stat().st_mode) for each in (backup, settings.HOME / "secret_key")] == [
        0o600
    ] * 2
    assert (settings.DATA_ROOT / shop.dataset("orders").files.get().name).stat().st_nlink == 2
    assert User.objects.create_user("next").pk > deleted
    assert formats.is_paired()
    assert verifying.verify().faults == []


def test_it_is_of_one_moment_holds_up_no_writer_and_its_runs_go_on(shop, backup, new_home, monkeypatch):
    under_way, dump = Attempt.claim(shop.queue(day=DAY.replace(day=11)).pk), tables.dump

    def work():
        under_way.execute()
        shop.load(ORDERS, mode="append")
        connection.close()

    def dump_late(*arguments):
        (writer := threading.Thread(target=work)).start()
        writer.join()
        assert files.is_leased()
        dump(*arguments)

    monkeypatch.setattr(tables, "dump", dump_late)
    making.back_up(backup)
    assert Version.objects.count() == 4
    new_home()

    restoring.restore(backup)

    assert (Version.objects.count(), files.is_leased()) == (2, False)
    assert Run.objects.filter(state="queued", sent_at=None).get() == under_way.run
    Attempt.claim(under_way.run.pk).execute()
    assert shop.rows("activity") == [(1, 7), (2, 28)]


def test_a_restore_that_cannot_be_whole_changes_nothing(backup, new_home, settings, monkeypatch, tmp_path):
    making.back_up(backup)
    with pytest.raises(UserError, match="is not empty: its database has projects"):
        restoring.restore(backup)
    new_home()
    formats.record()
    with pytest.raises(UserError, match="is a backup of another installation"):
        making.back_up(backup)
    whole = backup.read_bytes()
    with tarfile.open(backup) as tar:
        last_file, end = tar.getmembers()[-2:]
    at = last_file.offset_data + 9
    manifest = archive.manifest_of(backup)

    def with_manifest(**changes):
        with archive.writing(tmp_path / "other.tar") as out:
            out.add_text(archive.MANIFEST, json.dumps(manifest | changes))
        return (tmp_path / "other.tar").read_bytes()

    for content, message in [
        (b"", "is not a backup"),
        (b"customer,amount\n" * 99, "is not a backup"),
        (whole[:at], "it is cut short"),
        (whole[: end.offset], "it is cut short"),
        (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], f"{last_file.name} does not match"),
        (with_manifest(format=999), "newer release of Tagloom: its format is 999"),
        (with_manifest(migrations=[["tags", "0999_later"]]), "has the migration tags.0999_later"),
    ]:
        backup.write_bytes(content)
        with pytest.raises(UserError, match=message):
            restoring.restore(backup)
    backup.write_bytes(whole)
    monkeypatch.setattr(restoring, "_pick_up", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        restoring.restore(backup)

    assert not Project.objects.exists()
    assert list(settings.DATA_ROOT.iterdir()) == []
    assert (settings.HOME / "secret_key").read_text() == "another key"


def test_verify_and_backup_name_a_changed_or_missing_file(shop, backup, storage, capsys):
    orders, activity = (storage / shop.dataset(code).files.get().name for code in ("orders", "activity"))
    sums = list(StoredFile.objects.order_by("pk").values_list("checksum"))
    StoredFile.objects.update(checksum="")
    assert verifying.verify().first_sums == 2
    assert list(StoredFile.objects.order_by("pk").values_list("checksum")) == sums
    making.back_up(backup)
    good = backup.read_bytes()
    orders.write_bytes(orders.read_bytes().replace(b"east", b"west"))
    activity.unlink()

    with pytest.raises(CommandError, match="Faults: 2"):
        call_command("verify")
    assert capsys.readouterr().out.splitlines() == [
        f"data/{orders.name} does not match its checksum. It belongs to shop.orders, version 1.",
        f"data/{activity.name} is missing. It belongs to shop.activity, version 1 for 2024-03-10.",
    ]
    with pytest.raises(UserError, match="2 are missing or damaged"):
        making.back_up(backup)
    assert backup.read_bytes() == good
    assert making.back_up(backup, despite_damage=True).damaged == [orders.name, activity.name]
