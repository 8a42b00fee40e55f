from typing import Any

from django.conf import settings

from workbench.engine.errors import UserError
from workbench.keeping.verifying import verify
from workbench.management.base import TagloomCommand


class Command(TagloomCommand):
    help = "Checks every stored file against its checksum, and prints those that are missing or damaged."

    def handle(self, *args: Any, **options: Any) -> None:
        found = verify()
        for fault in found.faults:
            self.stdout.write(fault)
        if found.first_sums:
            self.say(
                f"Files that had no checksum yet, were read whole, and have one now: {found.first_sums:,}."
            )
        checked = f"Stored files checked in {settings.HOME}: {found.files:,}, of {found.size:,} bytes."
        if found.faults:
            raise UserError(
                f"{checked} Faults: {len(found.faults):,}, such as this: {found.faults[0]} "
                "Take each file out of a backup, or write its dataset again."
            )
        self.say(f"{checked} All are sound.")
