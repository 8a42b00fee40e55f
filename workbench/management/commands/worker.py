from typing import Any

from django.conf import settings

from workbench.management.services import ServiceCommand


class Command(ServiceCommand):
    help = "Starts a worker alone. SIGTERM lets its runs finish, and a second one cuts them short."

    def handle(self, *args: Any, **options: Any) -> None:
        self.check_broker()
        started = f"Starting a worker. Its processes: {settings.WORKERS}."
        self.keep(["worker"], lambda: self.say(started), settings.STOP_SECONDS)
