import os
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling import deleting
from scheduling.alerts import watching
from scheduling.alerts.models import Alert
from scheduling.attempts import Attempt
from scheduling.environments.twins import add_development
from scheduling.models import Run
from tests.workshop import DAY, ORDERS, TODAY, activity, canvas, workflow
from workbench.catalog import files, long_exports, reading, writing
from workbench.catalog.models import BinEntry
from workbench.engine.errors import UserError
from workbench.keeping import formats, verifying
from workbench.keeping.models import Installation, Retention
from workbench.keeping.retention import logs, pruning
from workbench.projects import inbox
from workbench.projects.models import AuditEntry, Message


@pytest.fixture
def prune(storage):
    formats.record()
    formats.pair()

    def prune(days, **policy):
        Retention.objects.filter(pk=Retention.current().pk).update(**policy)
        return pruning.prune(timezone.now() + timedelta(days))

    return prune


def kept(table):
    return list(table.versions.filter(expired=False).order_by("pk").values_list("number", flat=True))


def test_a_version_goes_once_it_is_both_old_and_not_among_the_latest(shop, prune, storage, browse):
    for number in range(7):
        table = shop.load(f"n\n{number}\n")
    first = table.versions.get(number=1)
    assert prune(29)["versions"] == 0
    assert prune(31) == {"versions": 2, "files": 2, "bin": 0, "logs": 0}
    assert (kept(table), len(list(storage.iterdir()))) == ([3, 4, 5, 6, 7], 5)
    for use in (lambda: reading.data_files(first), lambda: writing.restore(shop.user, first)):
        with pytest.raises(UserError, match="version 1 are no longer kept"):
            use()
    assert browse(shop.user).get(table.url("dataset_versions")).text.count("No longer kept") == 2
    assert verifying.verify().faults == []


def test_what_a_result_a_run_an_export_or_a_twin_needs_stays(shop, prune):
    shop.build()
    table = shop.load()
    shop.run(day=DAY - timedelta(1))
    shop.load()
    Attempt.claim(shop.queue().pk).run.inputs.create(dataset=table, version=table.versions.get(number=3))
    shop.load()
    long_exports.request_export(shop.user, reading.read(shop.user, table), "csv", names=False)
    shop.load()
    add_development(shop.user, shop.project, with_rows=True)
    shop.load()
    shop.load(ORDERS, mode="append")

    prune(999, versions_kept=1)
    assert kept(table) == [1, 2, 3, 4, 7]
    prune(999, source_days=90)
    assert kept(table) == [1, 3, 4, 7]
    assert (len(shop.rows("orders")), verifying.verify().faults) == (10, [])


def test_reruns_still_find_their_rows_and_their_dates_version(shop, prune):
    shop.load()
    shop.publish(canvas())
    shop.publish(workflow())
    shop.publish(canvas({"id": "day", "op": "filter", "filter": TODAY}, code="daily", into="one_day"))
    for day in (DAY - timedelta(1), DAY, DAY):
        shop.run("nightly", day)
        shop.run("daily", day)
    prune(999, versions_kept=1)
    assert (kept(shop.dataset("history")), kept(shop.dataset("one_day"))) == ([4], [1, 3])
    shop.run("nightly", DAY - timedelta(1))
    assert sorted(amount for _, _, amount, _ in shop.rows("history")) == [7, 11, 13]


def test_a_file_of_no_record_goes_only_when_nothing_can_be_using_it(shop, prune, storage):
    shop.load()
    [stored] = storage.iterdir()
    os.utime(stored, (0, 0))
    (staged := storage / f"{uuid.uuid4().hex}.parquet").hardlink_to(stored)
    (storage / "notes.txt").touch()
    assert prune(0)["files"] == 0
    with files.lease("A backup"):
        assert prune(0.5)["files"] == 0
    Installation.objects.update(key=uuid.uuid4())
    assert prune(0.5)["files"] == 0
    formats.pair()
    assert prune(0.5)["files"] == 1
    assert [each.exists() for each in (stored, staged, storage / "notes.txt")] == [True, False, True]


def test_old_logs_alerts_and_the_bin_go_and_no_alert_comes_twice(shop, prune):
    shop.load()
    shop.publish(activity())
    failed = shop.run()
    Run.objects.update(state="failed", trigger="schedule")
    watching.watch(timezone.now())
    inbox.tell([shop.user], "Hello", "/")
    deleting.delete_table(shop.user, shop.load(code="old"))
    prune(29)
    assert all(each.objects.exists() for each in (Alert, Message, BinEntry))
    prune(401)
    watching.watch(timezone.now())
    assert not any(each.objects.exists() for each in (Alert, Message, BinEntry))
    assert list(map(str, failed.log.all())) == [logs.REMOVED]
    assert AuditEntry.objects.exists()


def test_only_an_administrator_sees_and_changes_it(shop, administrator, browse):
    page, policy = "/management/retention/", {"version_days": "", "versions_kept": 0, "bin_days": 7}
    assert browse(shop.user).post(page, policy).status_code == 403
    assert "Enter 1 or more." in browse(administrator).post(page, policy).text
    browse(administrator).post(page, policy | {"versions_kept": 2})
    assert Retention.objects.values_list("version_days", "versions_kept", "bin_days").get() == (None, 2, 7)
