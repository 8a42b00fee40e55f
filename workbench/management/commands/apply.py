from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from scheduling import definition_files, runs
from tags.effects import services as effects
from tags.serving import suppression
from workbench.management.base import UserCommand
from workbench.projects.models import User


class Command(UserCommand):
    help = "Submits and publishes every object in a definition file, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--check", action="store_true", help="run the checks, and change nothing")

    def act(self, user: User, /, **options: Any) -> None:
        with options["file"].open("rb") as file:
            source = file.read(settings.DEFINITION_BYTES + 1)
        began = timezone.now()
        for outcome in definition_files.apply(user, source, check_only=options["check"]):
            self.say(f"{outcome.reference}: {'passes' if options['check'] else outcome.summary}")
            for note in outcome.notes:
                self.say(f"  {note}")
        if options["check"]:
            project, definitions = definition_files.contents(source)
            for line in effects.in_words(user, project, definitions) if project else ():
                self.say(line)
            self.say("Every check passed. Nothing was changed.")
        else:
            for run in suppression.recompute_here(began):
                self.say(runs.outcome(user, run))
