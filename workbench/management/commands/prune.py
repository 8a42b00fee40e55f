from typing import Any

from django.utils import timezone

from workbench.keeping.retention.pruning import prune
from workbench.management.base import TagloomCommand


class Command(TagloomCommand):
    help = "Removes what is older than the retention settings keep, as a worker does every hour."

    def handle(self, *args: Any, **options: Any) -> None:
        self.say(
            "Removed. Old versions: {versions:,}. Objects in the bin: {bin:,}. "
            "Log lines and messages: {logs:,}. Unused files: {files:,}.".format(**prune(timezone.now()))
        )
