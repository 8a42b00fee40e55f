from importlib import import_module

from django.apps import AppConfig


class WorkbenchConfig(AppConfig):
    name = "workbench"

    def ready(self) -> None:
        # Tasks are sent through whichever Celery app exists.
        import_module("workbench.celery")
