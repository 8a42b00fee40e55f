import os
import signal
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from kombu.exceptions import OperationalError
from waitress import create_server

from workbench import supervisor
from workbench.celery import app
from workbench.engine.errors import UserError
from workbench.management.base import TagloomCommand
from workbench.projects.accounts import site_administrator, welcome_path

HOST = "127.0.0.1"
THREADS = 12
FORM_BYTES = 2**20


class Command(TagloomCommand):
    help = "Starts the web server, a worker and beat, on loopback. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="add a small generated shop, as the project demo"
        )
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")

    def handle(self, *args: Any, demo: bool, port: int, **options: Any) -> None:
        server = self._listen(port)
        self._check_broker()
        if demo:
            from workbench.demo.project import ensure_demo

            ensure_demo(site_administrator(), self.say)
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        services = [supervisor.Service("worker"), supervisor.Service("beat")]
        try:
            threading.Thread(target=server.run, daemon=True).start()
            self._announce(f"http://{HOST}:{server.effective_port}")
            while not stopping.wait(0.2):
                for service in services:
                    service.keep_running()
            self.say("Stopping…")
        finally:
            supervisor.stop(services)

    def _listen(self, port: int) -> Any:
        if not 0 <= port <= 65535:
            raise UserError(f"--port: {port} is not a port from 1 to 65535.")
        try:
            return create_server(
                get_wsgi_application(),
                host=HOST,
                port=port,
                threads=THREADS,
                max_request_body_size=settings.UPLOAD_BYTES + FORM_BYTES,
                # Lets a page's work learn that the browser no longer waits for it.
                channel_request_lookahead=1,
            )
        except OSError as error:
            raise UserError(
                f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
            ) from None

    def _check_broker(self) -> None:
        with app.connection_for_write() as broker:
            try:
                broker.ensure_connection(max_retries=1, interval_start=1)
            except OperationalError as error:
                raise UserError(f"TAGLOOM_BROKER_URL: {broker.as_uri()} does not answer. {error}") from None

    def _announce(self, address: str) -> None:
        if os.geteuid() == 0:
            self.say("Tagloom needs no privileges: for real use, run it as an ordinary user, not as root.")
        self.say(f"Data is kept in {settings.HOME}. Ctrl-C stops everything.")
        self.stdout.write(f"Tagloom is running at {address}/")
        if path := welcome_path():
            self.stdout.write(
                f"Choose a password for “{site_administrator().username}” with this one-time link:"
            )
            self.stdout.write(f"  {address}{path}")
        self.stdout.flush()
        connection.close()
