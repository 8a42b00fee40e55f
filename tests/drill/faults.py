"""What goes wrong. Each fault waits for the moment at which it hurts, and the drill fails if none comes."""

import os
import signal
import time
from contextlib import ExitStack, closing, contextmanager

import redis
from django.db import connection

from scheduling.models import Run
from tests.drill import workload
from tests.live.site import wait_for

WORKERS = ("worker 1", "worker 2")
PROJECT = "storm"
RUNNING = "SELECT id FROM scheduling_run WHERE state = 'running' AND NOT delegated"
HELD_UP = """
    SELECT 1 FROM pg_locks
    WHERE relation = 'catalog_version'::regclass AND mode = 'RowExclusiveLock' AND NOT granted
"""


class Faults:
    """Each gives a few words on what it hit."""

    def __init__(self, deployment, disk, database, broker):
        self.deployment, self.disk, self.database, self.broker = deployment, disk, database, broker
        self.cut_off = []

    def kill_worker(self):
        with self._half_committed() as run:
            self.deployment.kill(name := self._worker_of(run))
        self.deployment.start(name)
        return self._cut_off(run)

    def kill_pools(self):
        """As the kernel does when memory runs out. The other runs are at any stage."""
        with self._half_committed() as run:
            for name in WORKERS:
                for pid in self.deployment.celery(name)[1:]:
                    os.kill(pid, signal.SIGKILL)
        return self._cut_off(run)

    def restart_worker(self):
        with self._half_committed() as run:
            (worker := self.deployment.running[name := self._worker_of(run)]).terminate()
            time.sleep(0.5)
        assert worker.wait(60) == 0
        assert Run.objects.filter(pk=run.pk, attempt=run.attempt).exclude(finished_at=None).exists()
        self.deployment.start(name)
        return f"{run} was let finish"

    def kill_beat(self):
        self.deployment.kill("beat")
        self.deployment.start("beat")
        return f"{workload.unfinished(PROJECT).count()} runs were open"

    def flush_redis(self):
        with self._unread_messages() as count:
            self.broker.flush()
        return f"messages lost: {count}"

    def restart_redis(self):
        with self._unread_messages() as count:
            self.broker.process.stop()
        time.sleep(1)
        self.broker.process.start()
        return f"messages lost: {count}"

    def restart_postgresql(self):
        with self._half_committed() as run:
            self.database.process.stop()
        connection.close()
        time.sleep(1)
        self.database.process.start()
        return self._cut_off(run)

    def fill_disk(self):
        refused = workload.runs(PROJECT).filter(log__text__contains="No space left")
        with self.disk.full() as refill:
            run = self._while_there_is_work(lambda: refill() or refused.first(), "a run to find no room")
        return f"{run} found no room"

    def _cut_off(self, run):
        self.cut_off.append(run)
        return f"{run} was cut off"

    def _while_there_is_work(self, condition, what):
        def happened():
            assert workload.unfinished(PROJECT).exists(), f"The runs ended while waiting for {what}."
            return condition()

        return wait_for(happened, what)

    @contextmanager
    def _half_committed(self):
        """Gives a run that has written its files and marked its success, and has yet to add its version."""
        self.deployment.wait_until_started()
        while True:
            # Closing the session, which may have no server by then, ends its transaction.
            with closing(self.database.connect()) as session:
                session.execute("BEGIN; LOCK TABLE catalog_version IN SHARE MODE")
                self._while_there_is_work(lambda: session.execute(HELD_UP).fetchone(), "a commit")
                # Its transaction has its row locked.
                others = f"SELECT id FROM ({RUNNING} FOR SHARE SKIP LOCKED) others"
                if found := session.execute(f"{RUNNING} AND id NOT IN ({others})").fetchone():
                    yield Run.objects.get(pk=found[0])
                    return

    def _worker_of(self, run):
        started = f": attempt {run.attempt} started."
        [name] = {
            name
            for name in WORKERS
            for line in self.deployment.log(name)
            if line.get("run") == run.pk and line["message"].endswith(started)
        }
        return name

    @contextmanager
    def _unread_messages(self):
        """A message stays in Redis only while no worker asks for it."""
        with ExitStack() as stack, redis.Redis.from_url(self.broker.url) as client:
            with self._half_committed():
                for name in WORKERS:
                    os.kill(leader := self.deployment.celery(name)[0], signal.SIGSTOP)
                    stack.callback(os.kill, leader, signal.SIGCONT)
                wait_for(lambda: not client.info("clients")["blocked_clients"], "the workers to stop asking")
            yield self._while_there_is_work(lambda: client.llen("celery"), "a message")
