"""Runs never get stuck, never run twice, and never show half a result: on real processes."""

import json
import os
import signal
from copy import copy
from datetime import UTC, datetime, timedelta

from tests.live.site import wait_for
from tests.workshop import ORDERS, activity, canvas


def states(site):
    return site.query("SELECT state, attempt FROM scheduling_run ORDER BY id")


def hold_the_source(site, code="orders"):
    """Opening a pipe that nobody writes to holds a run in native code. Returns how to put the file back."""
    of_table = "dataset_id = (SELECT id FROM catalog_dataset WHERE code = ?)"
    [(name,)] = site.query(f"SELECT name FROM catalog_storedfile WHERE {of_table}", code)
    source = site.home / "data" / name
    kept = source.rename(site.folder / name)
    os.mkfifo(source)
    return lambda: kept.replace(source)


def queue_again(site):
    """As if it had been sent long ago, and the message lost."""
    long_ago = "'2000-01-01 00:00:00'"
    changes = (
        f"state = 'queued', attempt = 0, foreground = false, sent_at = {long_ago}, heartbeat_at = {long_ago}"
    )
    site.query(f"UPDATE scheduling_run SET {changes}, finished_at = NULL")


def staged(site):
    stored = {name for (name,) in site.query("SELECT name FROM catalog_storedfile")}
    return {path.name for path in (site.home / "data").glob("*.parquet")} - stored


def test_a_run_is_retried_after_each_kill_9_and_readers_keep_the_old_result(site):
    """It is held in its second output, when the files of its first are written."""
    second = [
        {"id": "slow", "op": "input", "dataset": "slow"},
        {"id": "copy", "op": "output", "from": ["slow"], "dataset": "copy"},
    ]
    (site.folder / "new.csv").write_text(new := ORDERS.replace("east", "north"))
    site.tagloom("load", "new.csv", "shop.slow")
    site.define(canvas(nodes=canvas()["nodes"] + second))
    site.tagloom("run", "shop.clean", "--date", "2024-03-10")
    site.tagloom("load", "new.csv", "shop.orders")
    put_back = hold_the_source(site, "slow")
    queue_again(site)
    site.env["TAGLOOM_SILENCE_SECONDS"] = "4"
    site.start()
    beat, worker = sorted(family := site.family(), key=lambda leader: len(family[leader]))
    first = wait_for(lambda: staged(site), "the first output's files")

    os.killpg(beat, signal.SIGKILL)
    wait_for(lambda: beat not in site.family(), "a new beat")
    assert states(site) == [("running", 1)]

    os.killpg(worker, signal.SIGKILL)
    wait_for(lambda: staged(site) - first, "the new beat to have it tried again")
    assert states(site) == [("running", 2)]

    site.stop(signal.SIGKILL)
    put_back()
    assert site.tagloom("export", "shop.sales").stdout == ORDERS
    site.start()
    wait_for(lambda: states(site) == [("succeeded", 3)], "the last retry")
    assert site.tagloom("export", "shop.sales").stdout == new
    assert site.query("SELECT count(*) FROM catalog_version WHERE cause LIKE 'Run %'") == [(4,)]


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
    [(data,)] = site.query("SELECT data FROM scheduling_revision")
    site.query("UPDATE scheduling_revision SET data = ?", json.dumps(json.loads(data) | {"running": {}}))
    queue_again(site)
    wait_for(lambda: states(site) == [("succeeded", 1)], "the worker to be free")


def test_two_beats_make_up_missed_dates_once_each_and_in_order(site):
    due = datetime.now(UTC).replace(second=0, microsecond=0)
    site.define(activity(schedule={"at": f"{due:%H:%M}"}))
    down_since = f"{due - timedelta(days=3, seconds=1):%F %T}"
    site.query("UPDATE scheduling_job SET scheduled_until = ?, next_run_at = ?", down_since, down_since)
    twin = copy(site)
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
        "SELECT CAST(business_date AS text) FROM catalog_version WHERE business_date IS NOT NULL ORDER BY id"
    )
    assert written == [(f"{due - timedelta(back):%F}",) for back in (4, 3, 2, 1)]
