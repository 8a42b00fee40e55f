from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from workbench.management.services import ServiceCommand
from workbench.projects.accounts import site_administrator
from workbench.web import Web

STOP_SECONDS = 3


class Command(ServiceCommand):
    help = "Starts the web server, a worker and beat, on loopback. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="add a small generated shop, as the project demo"
        )
        self.add_port(parser)

    def handle(self, *args: Any, demo: bool, port: int, **options: Any) -> None:
        web = Web("127.0.0.1", port)
        self.check_broker()
        if demo:
            from workbench.demo.project import ensure_demo

            ensure_demo(site_administrator(), self.say)
        self.say(f"Data is kept in {settings.HOME}. Ctrl-C stops everything.")
        self.keep(["worker", "beat"], lambda: self.open(web), STOP_SECONDS)
