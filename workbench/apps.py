from importlib import import_module

from django.apps import AppConfig
from django.conf import settings

from workbench.engine import conditions


class WorkbenchConfig(AppConfig):
    name = "workbench"

    def ready(self) -> None:
        conditions.limits.depth = settings.CONDITION_DEPTH
        # Tasks are sent through whichever Celery app exists.
        import_module("workbench.celery")
