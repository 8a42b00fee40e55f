from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from workbench.keeping.backups.restoring import restore
from workbench.management.base import TagloomCommand, interruptible


class Command(TagloomCommand):
    help = "Brings a backup into an empty home, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with interruptible(lambda: None):
            made_at = restore(file)
        self.say(f"Restored the backup of {made_at:%Y-%m-%d %H:%M} UTC into {settings.HOME}.")
        self.say("Once it is started, it makes up the runs that it has missed, deliveries too.")
        self.say("Entities that were erased after that time are back. Erase them again.")
