from typing import Any

from workbench.management.services import ServiceCommand

STOP_SECONDS = 10


class Command(ServiceCommand):
    help = "Starts beat alone, which makes the scheduled runs and retries those that were lost."

    def handle(self, *args: Any, **options: Any) -> None:
        self.check_broker()
        self.keep(["beat"], lambda: self.say("Starting beat."), STOP_SECONDS)
