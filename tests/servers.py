"""Real PostgreSQL, MariaDB, Redis and nginx servers, on loopback and in a temporary folder."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from signal import SIGKILL, SIGQUIT, SIGTERM
from urllib.parse import quote

import psycopg
import pymysql
import pytest
import redis
from django.conf import settings

from workbench.postgresql.address import database_at

USER, PASSWORD = "loom", "s3cret 'weft\" 密码"
PATIENCE = 90
PRODUCTION = bool(os.environ.get("TEST_PRODUCTION"))


class Missing(Exception):
    pass


class Process:
    """A server's, which a drill may stop and start again."""

    def __init__(self, command, answers, folder, options, signal):
        self.command, self.answers, self.options, self.signal = command, answers, options, signal
        self.log = folder / "log"

    def start(self):
        with self.log.open("a") as log:
            self.running = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)
        deadline = time.monotonic() + PATIENCE
        while not self._is_up():
            assert self.running.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, f"{self.command[0]} did not start."
            time.sleep(0.05)

    def _is_up(self):
        try:
            return self.answers()
        except (psycopg.OperationalError, pymysql.OperationalError, redis.ConnectionError):
            return False

    def stop(self):
        """As a crash would."""
        self.running.send_signal(self.signal)
        self.running.wait()


@dataclass(frozen=True)
class Server:
    """One database on it, and an account that may do anything."""

    engine: str
    port: int
    database: str
    process: Process | None = field(default=None, compare=False)

    @property
    def url(self):
        return f"{self.engine}://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{self.database}"

    @property
    def schema(self):
        return "public" if self.engine == "postgresql" else self.database

    def connect(self):
        account = {"host": "127.0.0.1", "port": self.port, "user": USER, "autocommit": True}
        if self.engine == "postgresql":
            return psycopg.connect(dbname=self.database, password=PASSWORD, **account)
        return pymysql.connect(
            database=self.database, password=PASSWORD.encode(), ssl_disabled=True, **account
        )

    def execute(self, *statements):
        """The rows of the last."""
        with closing(self.connect()) as session, session.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def emptied(self):
        """An empty database until the next call. For a new one, PostgreSQL copies hundreds of files."""
        if self.engine != "postgresql":
            return self.new_database()
        if not self.execute("SELECT 1 FROM pg_database WHERE datname = 'scratch'"):
            self.execute("CREATE DATABASE scratch")
        (scratch := replace(self, database="scratch")).execute(
            "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        )
        return scratch

    def new_database(self, options=""):
        self.execute(f"CREATE DATABASE {(name := f'db_{uuid.uuid4().hex[:8]}')} {options}")
        return replace(self, database=name)


def _program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
    ]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    raise Missing(f"{name} is not installed.")


@contextmanager
def _place():
    """A folder, a port, and who runs the server, since PostgreSQL refuses root."""
    with tempfile.TemporaryDirectory(prefix="tagloom-server-") as folder:
        if user := "nobody" if os.geteuid() == 0 else None:
            shutil.chown(folder, user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        yield Path(folder), port, {"user": user, "cwd": folder}


@contextmanager
def _running(process):
    try:
        process.start()
        yield process
    finally:
        process.stop()


@contextmanager
def _serving(command, server, folder, options, signal):
    with _running(Process(command, lambda: server.execute("SELECT 1"), folder, options, signal)) as process:
        yield replace(server, process=process)


@contextmanager
def postgresql_server(durable=False):
    """A durable one keeps every commit through a crash of its own, though not one of the machine."""
    initdb, postgres = _program("initdb"), _program("postgres")
    with _place() as (folder, port, options):
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        made = [
            "-D",
            "data",
            "-U",
            USER,
            "--pwfile=password",
            "-A",
            "md5",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run([initdb, *made], check=True, capture_output=True, **options)
        quick = ["--fsync=off", "--full_page_writes=off"]
        quick += [] if durable else ["--synchronous_commit=off", "--autovacuum=off"]
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", *quick]
        with _serving(command, Server("postgresql", port, "postgres"), folder, options, SIGQUIT) as server:
            yield server


@contextmanager
def mariadb_server():
    mariadbd = _program("mariadbd")
    with _place() as (folder, port, options):
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M", "--debug-no-sync"]
        common += ["--innodb-flush-method=nosync", "--innodb-doublewrite=0", "--character-set-server=utf8mb4"]
        subprocess.run([_program("mariadb-install-db"), *common], check=True, capture_output=True, **options)
        password = PASSWORD.replace("'", "''")
        (folder / "account.sql").write_text(
            f"SET NAMES utf8mb4;\nGRANT ALL ON *.* TO '{USER}'@'127.0.0.1' IDENTIFIED BY '{password}';\n"
        )
        (folder / "account.sql").chmod(0o644)
        command = [mariadbd, *common, "--bind-address=127.0.0.1", f"--port={port}", "--skip-name-resolve"]
        command += [
            f"--{name}={folder}/{file}" for name, file in (("socket", "s"), ("init-file", "account.sql"))
        ]
        with _serving(command, Server("mysql", port, "mysql"), folder, options, SIGKILL) as server:
            yield server


@dataclass(frozen=True)
class Redis:
    url: str
    process: Process

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


@contextmanager
def redis_server():
    program = _program("redis-server")
    with _place() as (folder, port, options):
        url = f"redis://127.0.0.1:{port}/0"
        command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        with _running(Process(command, redis.Redis.from_url(url).ping, folder, options, SIGKILL)) as process:
            yield Redis(url, process)


@contextmanager
def nginx_server(sites, port):
    """`sites` is what would stand in conf.d, and listens on `port`."""
    program = _program("nginx")
    with _place() as (folder, _, _):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; pid {folder}/pid; events {{}} http {{ access_log off; {temporary}\n{sites} }}"
        )
        command = [program, "-e", "stderr", "-c", folder / "nginx.conf"]
        with _running(Process(command, lambda: _listens(port), folder, {}, SIGTERM)):
            yield


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until_exit(start):
    stack = ExitStack()
    atexit.register(stack.close)
    try:
        return stack.enter_context(start())
    except Missing as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


shared = cache(until_exit)
"""One server of a kind for the whole process."""


@pytest.fixture(scope="session")
def postgresql():
    return shared(postgresql_server)


@pytest.fixture(scope="session")
def mariadb():
    return shared(mariadb_server)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix):
    """Overrides pytest-django's. The database sorts text as English, as most that an operator makes do."""
    if PRODUCTION:
        server = shared(postgresql_server)
        english = server.new_database("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
        (database := settings.DATABASES["default"]).update(database_at(english.url))
        database["TEST"]["TEMPLATE"] = english.database
