"""Real PostgreSQL and MariaDB servers, on loopback and in a temporary folder, started once in a process."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from signal import SIGKILL, SIGQUIT

import psycopg
import pymysql
import pytest

USER, PASSWORD = "loom", "s3cret 'weft\" 密码"
PATIENCE = 90


class Missing(Exception):
    pass


@dataclass(frozen=True)
class Server:
    """One database on it, and an account that may do anything."""

    engine: str
    port: int
    database: str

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

    def new_database(self):
        self.execute(f"CREATE DATABASE {(name := f'db_{uuid.uuid4().hex[:8]}')}")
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
def _serving(command, server, folder, options, signal):
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, **options) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while not _answers(server):
                assert process.poll() is None, (folder / "log").read_text()
                assert time.monotonic() < deadline, f"{command[0]} did not start."
                time.sleep(0.05)
            yield server
        finally:
            process.send_signal(signal)


def _answers(server):
    try:
        return server.execute("SELECT 1")
    except (psycopg.OperationalError, pymysql.OperationalError):
        return False


@contextmanager
def postgresql_server():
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
        quick = ["--fsync=off", "--full_page_writes=off", "--synchronous_commit=off", "--autovacuum=off"]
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


def _needed(start):
    try:
        with start() as server:
            yield server
    except Missing as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


@pytest.fixture(scope="session")
def postgresql():
    yield from _needed(postgresql_server)


@pytest.fixture(scope="session")
def mariadb():
    yield from _needed(mariadb_server)
