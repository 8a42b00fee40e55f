"""A real installation: `tagloom serve` with its worker and beat, and the command line beside it."""

import atexit
import json
import os
import queue
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from functools import cache
from pathlib import Path

from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from psycopg import ClientCursor

from tests.live.pages import PASSWORD
from tests.servers import PRODUCTION, postgresql_server, redis_server, shared, until_exit
from tests.workshop import ORDERS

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


def processes():
    """The living ones, as (id, parent, group)."""
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,pgid=,stat="], capture_output=True, text=True)
    return [
        tuple(map(int, row[:3])) for row in map(str.split, listed.stdout.splitlines()) if row[3][0] != "Z"
    ]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@cache
def migrated(production):
    """Migrating takes longer than most tests do, so they start from a copy of this site's database."""
    folder = Path(tempfile.mkdtemp(prefix="tagloom-migrated-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (site := Site(folder, untouched=True, production=production)).tagloom("migrate")
    if not production:
        site.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return site


class Site:
    """With `production`, it has a PostgreSQL database, `database`, and a Redis, `broker`, of its own."""

    def __init__(self, folder, untouched=False, production=PRODUCTION, **settings):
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
        self.process = self.database = self.broker = None
        if production:
            template = "" if untouched else f"TEMPLATE {migrated(True).database.database}"
            self.use(shared(postgresql_server).new_database(template), until_exit(redis_server))
        elif not untouched:
            self.home.mkdir(mode=0o700)
            shutil.copy(migrated(False).home / "tagloom.sqlite3", self.home)

    def use(self, database, broker):
        self.database, self.broker = database, broker
        self.env |= {"TAGLOOM_DATABASE_URL": database.url, "TAGLOOM_BROKER_URL": broker.url}

    def tagloom(self, *arguments, check=True):
        command = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def define(self, *objects):
        (self.folder / "orders.csv").write_text(ORDERS)
        (self.folder / "defs.yaml").write_text(json.dumps({"project": "shop", "objects": objects}))
        self.tagloom("load", "orders.csv", "shop.orders")
        self.tagloom("apply", "defs.yaml")

    def add_people(self, *usernames):
        hashed = make_password(PASSWORD, hasher=PBKDF2PasswordHasher())
        lines = (f"User.objects.create(username={name!r}, password={hashed!r})" for name in usernames)
        self.tagloom("shell", "-c", "; ".join(lines))

    def family(self):
        """The ids of beat, the worker and the worker's pool, by their group, once the pool is up."""

        def complete():
            now = processes()
            leaders = {pid for pid, parent, _ in now if parent == self.process.pid}
            groups = {leader: {pid for pid, _, group in now if group == leader} for leader in leaders}
            return sorted(map(len, groups.values())) == [1, 3] and groups

        return wait_for(complete, "the worker's pool")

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
        if self.database:
            with self.database.connect() as session, ClientCursor(session) as cursor:
                cursor.execute("SET TIME ZONE UTC")
                cursor.execute(sql.replace("%", "%%").replace("?", "%s"), values)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.home / "tagloom.sqlite3", timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()
