"""Runs never get stuck, never run twice, and never show half a result: on real processes."""

import os
import signal
from datetime import UTC, datetime, timedelta

import pytest

from tests.live.site import Site, wait_for
from tests.workshop import activity

RESULT = "customer,spend\n1,7\n2,11\n"


def states(site):
    return site.query("SELECT state, attempt FROM scheduling_run ORDER BY id")


def hold_the_source(site):
    """Opening a pipe that nobody writes to holds a run in native code. Returns how to put the file back."""
    [(name,)] = site.query("SELECT name FROM catalog_storedfile ORDER BY id LIMIT 1")
    source = site.home / "data" / name
    kept = source.rename(site.folder / name)
    os.mkfifo(source)
    return lambda: kept.replace(source)


def queue_again(site):
    """As if it had been sent long ago, and the message lost."""
    long_ago = "'2000-01-01 00:00:00'"
    changes = (
        f"state = 'queued', attempt = 0, foreground = 0, sent_at = {long_ago}, heartbeat_at = {long_ago}"
    )
    site.query(f"UPDATE scheduling_run SET {changes}, finished_at = NULL")


@pytest.mark.parametrize("victim", ["worker", "beat and worker", "everything"])
def test_a_run_is_retried_after_kill_9_and_readers_keep_the_old_result(site, victim):
    site.define(activity())
    site.tagloom("run", "shop.activity", "--date", "2024-03-10")
    put_back = hold_the_source(site)
    queue_again(site)
    site.env["TAGLOOM_SILENCE_SECONDS"] = "4"
    site.start()
    beat, worker = sorted(family := site.family(), key=lambda leader: len(family[leader]))
    beating = "SELECT 1 FROM scheduling_run WHERE state = 'running' AND heartbeat_at > started_at"
    wait_for(lambda: site.query(beating), "a heartbeat")
    if victim == "everything":
        site.stop(signal.SIGKILL)
    else:
        for leader in [worker] if victim == "worker" else [beat, worker]:
            os.killpg(leader, signal.SIGKILL)
    put_back()
    assert site.tagloom("export", "shop.activity").stdout == RESULT
    if victim == "everything":
        site.start()
    wait_for(lambda: states(site) == [("succeeded", 2)], "the retry")
    assert site.query("SELECT count(*) FROM catalog_version WHERE business_date IS NOT NULL") == [(2,)]


def test_a_timeout_kills_native_code_and_frees_the_only_worker(site):
    site.define(activity(running={"timeout": 1}))
    site.tagloom("run", "shop.activity", "--date", "2024-03-10", check=False)
    put_back = hold_the_source(site)
    queue_again(site)
    site.env["TAGLOOM_WORKERS"] = "1"
    site.start()
    wait_for(
        lambda: site.query("SELECT 1 FROM scheduling_run WHERE state = 'failed' AND timed_out"), "the timeout"
    )
    put_back()
    site.query("UPDATE scheduling_revision SET data = json_remove(data, '$.running')")
    queue_again(site)
    wait_for(lambda: states(site) == [("succeeded", 1)], "the worker to be free")


def test_two_beats_make_up_missed_dates_once_each_and_in_order(site):
    due = datetime.now(UTC).replace(second=0, microsecond=0)
    site.define(activity(schedule={"at": f"{due:%H:%M}"}))
    down_since = f"{due - timedelta(days=3, seconds=1):%F %T}"
    site.query("UPDATE scheduling_job SET scheduled_until = ?, next_run_at = ?", down_since, down_since)
    twin = Site(site.folder)
    try:
        site.start()
        twin.start()
        wait_for(lambda: [state for state, _ in states(site)] == ["succeeded"] * 4, "the four dates")
        twin.family()
        site.query("UPDATE scheduling_job SET scheduled_until = ?, next_run_at = ?", down_since, down_since)
        wait_for(
            lambda: site.query("SELECT 1 FROM scheduling_job WHERE next_run_at > ?", f"{due:%F %T}"), "a tick"
        )
    finally:
        twin.stop()
    assert states(site) == [("succeeded", 1)] * 4
    written = site.query(
        "SELECT business_date FROM catalog_version WHERE business_date IS NOT NULL ORDER BY id"
    )
    assert written == [(f"{due - timedelta(back):%F}",) for back in (4, 3, 2, 1)]
