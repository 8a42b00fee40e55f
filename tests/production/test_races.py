"""What two writers at once would break. With PostgreSQL's lock off, each case must break."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from scheduling import runs, scheduler
from scheduling.attempts import Attempt
from scheduling.models import Run
from tests.live.site import wait_for
from tests.servers import PRODUCTION
from tests.workshop import DAY, ORDERS, activity, canvas, daily, workflow
from workbench.postgresql import base
from workbench.projects.models import Project

pytestmark = pytest.mark.django_db(transaction=True)
on_postgresql = pytest.mark.skipif(not PRODUCTION, reason="`make test-production` runs it.")


@pytest.fixture(
    params=[pytest.param(True, id="locked"), pytest.param(False, id="control", marks=on_postgresql)]
)
def locked(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(base, "BEGIN", "BEGIN")
    return request.param


def ask(sql, *values):
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone()[0]


def elsewhere(work):
    try:
        return work()
    finally:
        connection.close()


def overlap(first, second, last=lambda: None):
    """`second` goes as far as it can while the transaction of `first` and `last` is open. Gives its error."""
    writes = threading.Event()

    def notice(execute, sql, *rest):
        if not sql.startswith("SELECT"):
            writes.set()
        return execute(sql, *rest)

    def noticed():
        with connection.execute_wrapper(notice):
            second()

    def waits():
        """SQLite does not tell, but there every write waits."""
        return ask("SELECT count(*) FROM pg_locks WHERE NOT granted") if PRODUCTION else writes.is_set()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            other = pool.submit(elsewhere, noticed)
            wait_for(lambda: other.done() or waits(), "a lock")
            last()
        return other.exception()


def test_a_commit_that_began_first_and_ended_last_still_starts_its_followers(shop, locked):
    shop.load()
    shop.load(code="other")
    job = shop.publish(activity(schedule={"on_data": True}))

    def overtake():
        shop.load(code="other")
        scheduler.follow_new_data(timezone.now())

    assert overlap(shop.load, overtake) is None
    scheduler.follow_new_data(timezone.now())
    assert job.runs.count() == (1 if locked else 0)


def test_two_runs_do_not_both_take_the_last_place(shop, locked, settings):
    settings.RUNS_AT_ONCE = 1
    shop.load()
    one, other = (shop.publish(activity(code=code)) for code in ("one", "other"))
    order = runs.RunOrder(DAY)
    error = overlap(
        lambda: runs.start_run(shop.user, one, order), lambda: runs.start_run(shop.user, other, order)
    )
    assert (error, Run.objects.exclude(sent_at=None).count()) == (None, 1 if locked else 2)


def test_a_workflow_ends_when_its_last_two_nodes_end_together(shop, locked):
    shop.load()
    shop.publish(canvas())
    shop.publish(workflow(daily("a", "one"), daily("b", "other")))
    Attempt.claim((run := shop.queue("nightly")).pk).execute()
    a, b = (Attempt.claim(child.pk) for child in run.children.all())
    assert overlap(a.execute, b.execute) is None
    run.refresh_from_db()
    assert run.state == ("succeeded" if locked else "running")


def test_two_appends_at_once_both_land(shop, locked):
    shop.load()

    def append():
        shop.load(ORDERS, mode="append")

    error = overlap(append, append)
    assert (error is None, len(shop.rows("orders"))) == ((True, 15) if locked else (False, 10))


def test_a_write_outside_a_transaction_is_not_lost_to_one_that_had_read_the_row(project, locked):
    error = overlap(
        project.refresh_from_db, lambda: Project.objects.update(name="Renamed"), last=project.save
    )
    assert (error, Project.objects.get().name) == (None, "Renamed" if locked else "Shop")


def test_a_read_waits_for_no_writer(project):
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        Project.objects.update(name="Renamed")
        assert pool.submit(elsewhere, lambda: Project.objects.get().name).result(30) == "Shop"


@on_postgresql
@pytest.mark.parametrize("work", [Project.objects.count, lambda: Project.objects.update(name="Renamed")])
def test_a_dropped_connection_fails_once_and_is_then_renewed(project, postgresql, work):
    postgresql.execute(f"SELECT pg_terminate_backend({ask('SELECT pg_backend_pid()')}, 30000)")
    with pytest.raises(OperationalError):
        work()
    assert work() == 1


@on_postgresql
def test_a_wait_for_the_lock_that_is_given_up_leaves_the_connection_fit(project, monkeypatch):
    def impatient():
        with pytest.raises(OperationalError, match="lock timeout"):
            Project.objects.update(name="Renamed")
        return Project.objects.get().name

    monkeypatch.setattr(base, "BEGIN", base.BEGIN.replace("30s", "10ms"))
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        assert pool.submit(elsewhere, impatient).result(30) == "Shop"
