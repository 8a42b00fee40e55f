from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from workbench.management.services import ServiceCommand
from workbench.web import Web, warm_up

STOP_SECONDS = 20


class Command(ServiceCommand):
    help = "Starts the web server alone. SIGTERM lets the requests that are under way finish."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", type=ip_address, default="127.0.0.1", help="default: 127.0.0.1")
        self.add_port(parser)

    def handle(self, *args: Any, host: object, port: int, **options: Any) -> None:
        web = Web(str(host), port)
        warm_up()
        self.keep([], lambda: self.open(web), 0)
        web.finish(STOP_SECONDS)
