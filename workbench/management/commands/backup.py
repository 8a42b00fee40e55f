from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from workbench.keeping.backups.making import back_up
from workbench.management.base import TagloomCommand, interruptible


class Command(TagloomCommand):
    help = "Copies the whole installation into one file. Runs may go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--despite-damage", action="store_true", help="go on though stored files are missing or damaged"
        )

    def handle(self, *args: Any, file: Path, despite_damage: bool, **options: Any) -> None:
        with interruptible(lambda: None):
            made = back_up(file, despite_damage)
        for name in made.damaged:
            self.say(f"data/{name} is missing or damaged.")
        self.say(
            f"Copied {settings.HOME} to {file}: {file.stat().st_size:,} bytes. Stored files: {made.files:,}."
        )
        self.say("It holds all data, and the key to every saved password. Keep it private.")
