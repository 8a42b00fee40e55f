"""What goes wrong. Each fault waits for a run that is under way, so that it hits one."""

import os
import signal
import time
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Sum

from scheduling.models import Run
from tests.drill import workload
from tests.live.site import wait_for

WORKERS = ("worker 1", "worker 2")
PROJECT = "storm"


class Faults:
    def __init__(self, deployment, disk, postgresql, broker):
        self.deployment, self.disk, self.postgresql, self.broker = deployment, disk, postgresql, broker

    @contextmanager
    def _busy_worker(self):
        """The write lock keeps its run from ending meanwhile."""
        while True:
            wait_for(lambda: self._working() or workload.has_ended(PROJECT), "a run to start")
            with transaction.atomic():
                if found := self._working() or (workload.has_ended(PROJECT) and WORKERS[0]):
                    yield found
                    return

    def _working(self):
        for run in workload.runs(PROJECT).filter(state=Run.State.RUNNING, delegated=False):
            for name in WORKERS:
                living = self.deployment.celery(name)
                if any(
                    line.get("run") == run.pk and line["process"] in living
                    for line in self.deployment.log(name)
                ):
                    return name
        return None

    def kill_worker(self):
        with self._busy_worker() as name:
            self.deployment.stop(name, signal.SIGKILL)
        self.deployment.start(name)

    def kill_pool(self):
        """As the kernel does when memory runs out."""
        with self._busy_worker() as name:
            for pid in self.deployment.celery(name)[1:]:
                os.kill(pid, signal.SIGKILL)

    def restart_worker(self):
        with self._busy_worker() as name:
            self.deployment.running[name].terminate()
        assert self.deployment.running[name].wait(60) == 0
        self.deployment.start(name)

    def kill_beat(self):
        self.deployment.stop("beat", signal.SIGKILL)
        self.deployment.start("beat")

    def flush_redis(self):
        """Again and again for a second, since a message stays there only for a moment."""
        for _ in range(200):
            self.broker.flush()
            time.sleep(0.005)

    def restart_redis(self):
        self._crash(self.broker.process)

    def restart_postgresql(self):
        with self._busy_worker():
            pass
        connection.close()
        self._crash(self.postgresql.process)

    def _crash(self, process):
        process.stop()
        time.sleep(1)
        process.start()

    def fill_disk(self):
        def failures():
            return workload.runs(PROJECT).filter(error__contains="No space").aggregate(n=Sum("failures"))["n"]

        with self.disk.full() as refill:
            wait_for(lambda: refill() or failures() or workload.has_ended(PROJECT), "a run to find no room")
            time.sleep(1)
