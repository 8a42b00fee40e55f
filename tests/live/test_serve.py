"""`tagloom serve`, with its real processes."""

import json
import os
import signal
import socket
import stat
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.live.site import free_port, wait_for
from tests.workshop import ORDERS, activity


def processes():
    """The living ones, as (id, parent, group)."""
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,pgid=,stat="], capture_output=True, text=True)
    return [
        tuple(map(int, row[:3])) for row in map(str.split, listed.stdout.splitlines()) if row[3][0] != "Z"
    ]


def family(site):
    """The ids of beat, the worker and the worker's pool, by their group, once the pool is up."""

    def complete():
        now = processes()
        leaders = {pid for pid, parent, _ in now if parent == site.process.pid}
        groups = {leader: {pid for pid, _, group in now if group == leader} for leader in leaders}
        return sorted(map(len, groups.values())) == [1, 3] and groups

    return wait_for(complete, "the worker's pool")


def define(site, **changes):
    (site.folder / "orders.csv").write_text(ORDERS)
    (site.folder / "defs.yaml").write_text(json.dumps({"project": "shop", "objects": [activity(**changes)]}))
    site.tagloom("load", "orders.csv", "shop.orders")
    site.tagloom("apply", "defs.yaml")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl_c", "kill_9"])
def test_ending_serve_ends_all_its_processes(site, how):
    site.start()
    children = set().union(*family(site).values())
    assert site.stop(how) == (0 if how == signal.SIGINT else -how)
    wait_for(lambda: not children & {pid for pid, *_ in processes()}, "its processes to end")
    assert "Traceback" not in site.log


def test_a_new_home_is_private_and_a_busy_port_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.tagloom("serve", "--port", port := taken.getsockname()[1], check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert f"Port {port} cannot be used" in done.stderr
    for path in (site.home, site.home / "secret_key", site.home / "tagloom.sqlite3"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_broker_that_does_not_answer_is_named_without_its_password(site):
    site.env["TAGLOOM_BROKER_URL"] = f"redis://:hunter2@127.0.0.1:{free_port()}/0"
    done = site.tagloom("serve", "--port", 0, check=False)
    assert (done.returncode, "hunter2" in done.stderr) == (1, False)
    assert "TAGLOOM_BROKER_URL" in done.stderr


def test_beat_fires_a_periodic_dataset_for_the_day_before(site):
    due = datetime.now(UTC).replace(second=0, microsecond=0)
    define(
        site, schedule={"at": f"{due:%H:%M}"}, metrics=[{"name": "n", "function": "count", "field": "day"}]
    )
    # As if it had been published a moment before its time, which spares the wait for the next minute.
    site.query("UPDATE scheduling_job SET scheduled_until = ?", f"{due - timedelta(seconds=1):%F %T}")
    site.start()
    done = "SELECT business_date, planned_at FROM scheduling_run WHERE state = 'succeeded'"
    assert wait_for(lambda: site.query(done), "the run") == [(f"{due - timedelta(1):%F}", f"{due:%F %T}")]
    assert site.tagloom("export", "shop.activity").stdout == "customer,n\n1,2\n2,2\n"


def test_a_run_whose_worker_is_killed_is_retried_by_a_new_one(site):
    define(site)
    site.tagloom("run", "shop.activity", "--date", "2024-03-10")
    # Opening a pipe that nobody writes to holds the run in the middle of its read.
    [(name,)] = site.query("SELECT name FROM catalog_storedfile ORDER BY id LIMIT 1")
    source = site.home / "data" / name
    kept = source.rename(site.folder / name)
    os.mkfifo(source)
    site.query("UPDATE scheduling_run SET state = 'queued', attempt = 0, heartbeat_at = '2000-01-01'")
    site.env["TAGLOOM_SILENCE_SECONDS"] = "4"
    site.start()
    worker = max(family(site).items(), key=lambda group: len(group[1]))[0]
    beating = "SELECT 1 FROM scheduling_run WHERE state = 'running' AND heartbeat_at > started_at"
    wait_for(lambda: site.query(beating), "a heartbeat")
    os.killpg(worker, signal.SIGKILL)
    kept.replace(source)
    wait_for(lambda: site.query("SELECT 1 FROM scheduling_run WHERE state = 'succeeded'"), "the retry")
    assert site.query("SELECT attempt FROM scheduling_run") == [(2,)]
    assert site.tagloom("export", "shop.activity").stdout == "customer,spend\n1,7\n2,11\n"
