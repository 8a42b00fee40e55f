"""A real installation: `tagloom serve` with its worker and beat, and the command line beside it."""

import os
import queue
import re
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# Set to test an installed package in place of the checkout.
COMMAND = shlex.split(os.environ.get("TEST_TAGLOOM", "")) or [sys.executable, str(CHECKOUT / "manage.py")]
PATIENCE = 90


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def redis_server(folder):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.terminate()


class Site:
    def __init__(self, folder, **settings):
        self.folder, self.home = folder, folder / "home"
        self.env = {
            k: v for k, v in os.environ.items() if not k.startswith(("DJANGO_", "TAGLOOM_", "CELERY_"))
        }
        self.env |= {
            "TAGLOOM_HOME": str(self.home),
            "TAGLOOM_WORKERS": "2",
            "TAGLOOM_RUNS_AT_ONCE": "2",
            **settings,
        }
        self.process = None

    def tagloom(self, *arguments, check=True):
        command = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments):
        with (self.folder / "serve.log").open("a") as log:
            command = [*COMMAND, "serve", "--port", "0", *arguments]
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.printed = queue.Queue()
        threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()
        self.url = self._printed_address().rstrip("/")

    def _listen(self, output):
        with output:
            for line in output:
                self.printed.put(line)
        self.printed.put(None)

    def _printed_address(self):
        while line := self.printed.get(timeout=PATIENCE):
            if address := re.search(r"http://\S+", line):
                return address[0]
        raise AssertionError(self.log)

    def welcome_link(self):
        return self._printed_address()

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
        return self.process and self.process.wait(PATIENCE)

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.home / "tagloom.sqlite3", timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()
