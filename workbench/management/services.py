"""What the commands that go on until they are stopped share."""

import os
from argparse import ArgumentParser
from collections.abc import Callable, Sequence

from django.conf import settings
from django.db import connection

from workbench import supervisor
from workbench.celery import broker_fault
from workbench.engine.errors import UserError
from workbench.management.base import TagloomCommand
from workbench.projects.accounts import site_administrator, welcome_path
from workbench.web import Web


class ServiceCommand(TagloomCommand):
    def add_port(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")

    def check_broker(self) -> None:
        if fault := broker_fault():
            raise UserError(f"TAGLOOM_BROKER_URL: {fault}")

    def keep(self, names: Sequence[str], started: Callable[[], None], stop_seconds: float) -> None:
        """Returns once a signal has come, and these services have ended."""
        if os.geteuid() == 0:
            self.say("Tagloom needs no privileges: for real use, run it as an ordinary user, not as root.")
        with supervisor.Supervisor(names, stop_seconds) as services:
            started()
            connection.close()
            services.keep_running()
            self.say("Stopping…")

    def open(self, web: Web) -> None:
        web.start()
        self.stdout.write(f"Tagloom is running at {web.address}/")
        if path := welcome_path():
            self.stdout.write(
                f"Choose a password for “{site_administrator().username}” with this one-time link:"
            )
            self.stdout.write(f"  {(settings.PROXY and settings.SITE_URL) or web.address}{path}")
        self.stdout.flush()
